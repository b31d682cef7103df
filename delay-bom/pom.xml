<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.delaywheel</groupId>
    <artifactId>delaywheel</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>delay-bom</artifactId>
  <packaging>pom</packaging>
  <name>Delaywheel BOM</name>
  <description>One version for all of Delaywheel's artifacts. It manages no other library.</description>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.delaywheel</groupId>
        <artifactId>delay-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.delaywheel</groupId>
        <artifactId>delay-camel</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.delaywheel</groupId>
        <artifactId>delay-spring-boot-starter</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.delaywheel</groupId>
        <artifactId>delay-spring-boot4-starter</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.delaywheel</groupId>
        <artifactId>delay-broker-filter</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.delaywheel</groupId>
        <artifactId>delay-test-broker</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.delaywheel</groupId>
        <artifactId>delay-test-kit</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>flatten-maven-plugin</artifactId>
        <configuration>
          <pomElements>
            <dependencyManagement>extended_interpolate</dependencyManagement>
            <dependencies>remove</dependencies>
          </pomElements>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
