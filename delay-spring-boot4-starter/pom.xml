<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.delaywheel</groupId>
    <artifactId>delaywheel</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>delay-spring-boot4-starter</artifactId>
  <name>Delaywheel starter for Spring Boot 4</name>
  <description>The starter with the Camel that Spring Boot 4 needs.</description>

  <properties>
    <module.name>io.delaywheel.spring.boot4</module.name>
  </properties>

  <!-- Maven takes the version that is nearest to the application, so these go over those of the other starter. -->
  <dependencies>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter</artifactId>
      <version>${spring-boot4.version}</version>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-jdbc</artifactId>
      <version>${spring-boot4.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.camel.springboot</groupId>
      <artifactId>camel-spring-boot-starter</artifactId>
      <version>${camel-boot4.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.camel.springboot</groupId>
      <artifactId>camel-core-starter</artifactId>
      <version>${camel-boot4.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.camel</groupId>
      <artifactId>camel-support</artifactId>
      <version>${camel-boot4.version}</version>
    </dependency>
    <dependency>
      <groupId>io.delaywheel</groupId>
      <artifactId>delay-spring-boot-starter</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
