<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>example.hosts</groupId>
    <artifactId>hosts</artifactId>
    <version>1</version>
  </parent>

  <artifactId>release</artifactId>
  <description>Checks what mvn -Prelease yields, and runs the executable jars.</description>

  <dependencies>
    <!-- Only so that their jars are built first. -->
    <dependency>
      <groupId>example.hosts</groupId>
      <artifactId>readme</artifactId>
      <version>1</version>
      <type>pom</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>example.hosts</groupId>
      <artifactId>readme-boot3</artifactId>
      <version>1</version>
      <scope>test</scope>
      <type>pom</type>
    </dependency>
  </dependencies>
</project>
