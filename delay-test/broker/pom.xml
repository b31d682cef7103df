<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.delaywheel</groupId>
    <artifactId>delaywheel</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>delay-test-broker</artifactId>
  <name>Delaywheel test broker</name>
  <description>Starts a real Pulsar broker in its own JVM, for tests.</description>

  <properties>
    <module.name>io.delaywheel.test.broker</module.name>
    <!-- It brings no library, and the walk through the broker's takes a minute. -->
    <cyclonedx.skip>true</cyclonedx.skip>
  </properties>

  <dependencyManagement>
    <dependencies>
      <!-- Without Pulsar's own version pins the broker dies on mismatched OpenTelemetry jars. -->
      <dependency>
        <groupId>org.apache.pulsar</groupId>
        <artifactId>pulsar</artifactId>
        <version>${pulsar-broker.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <!-- Provided, so that none of its jars reaches the class path of a project that uses this one. -->
    <dependency>
      <groupId>org.apache.pulsar</groupId>
      <artifactId>pulsar-broker</artifactId>
      <version>${pulsar-broker.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <version>5.12.2</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- Records the broker's jars. BrokerJars finds them in the local repository at run time. -->
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <id>record-broker-jars</id>
            <phase>generate-resources</phase>
            <goals>
              <goal>collect</goal>
            </goals>
            <configuration>
              <includeScope>provided</includeScope>
              <includeTypes>jar</includeTypes>
              <outputScope>false</outputScope>
              <outputFile>${project.build.outputDirectory}/io/delaywheel/test/broker/broker-jars.txt</outputFile>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <systemPropertyVariables>
            <maven.home>${maven.home}</maven.home>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
