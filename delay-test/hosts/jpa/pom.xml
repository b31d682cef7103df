<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>example.hosts</groupId>
    <artifactId>hosts</artifactId>
    <version>1</version>
  </parent>

  <artifactId>jpa</artifactId>
  <description>JPA with Hibernate.</description>

  <dependencies>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-data-jpa</artifactId>
    </dependency>
    <dependency>
      <groupId>io.delaywheel</groupId>
      <artifactId>delay-test-kit</artifactId>
      <version>@project.version@</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
