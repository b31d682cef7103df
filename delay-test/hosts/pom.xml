<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.springframework.boot</groupId>
    <artifactId>spring-boot-starter-parent</artifactId>
    <version>@spring-boot.version@</version>
    <relativePath/>
  </parent>

  <groupId>example.hosts</groupId>
  <artifactId>hosts</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <description>Small applications, built against the installed jars. delay-test/checks fills in the versions.</description>

  <modules>
    <module>inbox</module>
    <module>readme</module>
    <module>readme-boot3</module>
    <module>test-kit</module>
    <module>jpa</module>
    <module>flyway</module>
    <module>existing-tables</module>
    <module>liquibase</module>
    <module>spring-pulsar</module>
    <module>camel</module>
    <module>two-data-sources</module>
    <module>shared-database</module>
    <module>token</module>
    <module>boots-client</module>
    <module>take-over</module>
    <module>boot4-hosts</module>
    <module>boot4</module>
    <module>kotlin</module>
    <module>aot</module>
    <module>release</module>
  </modules>

  <dependencies>
    <dependency>
      <groupId>io.delaywheel</groupId>
      <artifactId>delay-spring-boot-starter</artifactId>
      <version>@project.version@</version>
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
  </dependencies>
</project>
