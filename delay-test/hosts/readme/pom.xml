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
  <artifactId>readme</artifactId>
  <version>1</version>
  <description>Nothing but what the README shows, as an executable jar. The module release runs it.</description>

  <properties>
    <pulsar.version>4.2.4</pulsar.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.delaywheel</groupId>
      <artifactId>delay-spring-boot4-starter</artifactId>
      <version>0.1.0-SNAPSHOT</version>
    </dependency>
    <dependency>
      <groupId>com.h2database</groupId>
      <artifactId>h2</artifactId>
      <scope>runtime</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.springframework.boot</groupId>
        <artifactId>spring-boot-maven-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
