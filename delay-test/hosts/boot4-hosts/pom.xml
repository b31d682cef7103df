<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.springframework.boot</groupId>
    <artifactId>spring-boot-starter-parent</artifactId>
    <version>@spring-boot4.version@</version>
    <relativePath/>
  </parent>

  <groupId>example.hosts</groupId>
  <artifactId>boot4-hosts</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <description>What the hosts on Spring Boot 4 share.</description>

  <properties>
    <pulsar.version>4.2.4</pulsar.version>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.delaywheel</groupId>
        <artifactId>delay-bom</artifactId>
        <version>@project.version@</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>io.delaywheel</groupId>
      <artifactId>delay-spring-boot4-starter</artifactId>
    </dependency>
    <dependency>
      <groupId>com.h2database</groupId>
      <artifactId>h2</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>example.hosts</groupId>
      <artifactId>inbox</artifactId>
      <version>1</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-test</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.delaywheel</groupId>
      <artifactId>delay-test-kit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
