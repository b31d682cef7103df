<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd"
         child.project.url.inherit.append.path="false">
  <modelVersion>4.0.0</modelVersion>

  <groupId>io.delaywheel</groupId>
  <artifactId>delaywheel</artifactId>
  <version>0.1.0-SNAPSHOT</version>
  <packaging>pom</packaging>

  <name>Delaywheel</name>
  <description>Delayed messages for Apache Pulsar, kept in the application's own database.</description>
  <url>${delaywheel.url}</url>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0</url>
    </license>
  </licenses>

  <developers>
    <developer>
      <name>The Delaywheel authors</name>
      <url>${delaywheel.url}</url>
    </developer>
  </developers>

  <scm child.scm.connection.inherit.append.path="false" child.scm.url.inherit.append.path="false">
    <connection>scm:git:${delaywheel.url}</connection>
    <url>${delaywheel.url}</url>
  </scm>

  <modules>
    <module>delay-bom</module>
    <module>delay-core</module>
    <module>delay-test/broker</module>
    <module>delay-broker-filter</module>
    <module>delay-camel</module>
    <module>delay-spring-boot-starter</module>
    <module>delay-spring-boot4-starter</module>
    <module>delay-test/kit</module>
    <module>benchmarks</module>
    <module>samples</module>
    <module>delay-test/checks</module>
  </modules>

  <!-- Boot's and Pulsar's BOMs are not imported here: the broker and the library need different versions of the same jars. -->
  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <maven.compiler.parameters>true</maven.compiler.parameters>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <project.reporting.outputEncoding>UTF-8</project.reporting.outputEncoding>

    <spring-boot.version>3.5.16</spring-boot.version>
    <camel.version>4.18.0</camel.version>
    <!-- It only binds camel.component.pulsar.*, and no later one could be fetched and tested. -->
    <camel-pulsar-starter.version>4.17.0</camel-pulsar-starter.version>
    <spring-boot4.version>4.2.0</spring-boot4.version>
    <camel-boot4.version>4.22.3</camel-boot4.version>
    <bouncycastle.version>1.84</bouncycastle.version>
    <pulsar.version>4.1.3</pulsar.version>
    <!-- For tests only. -->
    <pulsar-admin.version>4.1.2</pulsar-admin.version>
    <pulsar-broker.version>4.2.4</pulsar-broker.version>
    <jspecify.version>1.0.0</jspecify.version>

    <!-- The address of the public repository. A release is given it. -->
    <delaywheel.url/>

    <!-- A module for users sets its name. Any other skips install and deploy, and with them sources and Javadoc. -->
    <module.name>io.delaywheel.unpublished</module.name>
    <maven.install.skip>false</maven.install.skip>

    <!-- Tests tagged "ci" are slow, or need servers or programs beyond a JDK. The ci profile includes them. -->
    <excludedGroups>ci</excludedGroups>
    <!-- Each JVM starts a broker. The quick tests share one, and the slow ones mostly wait for theirs. -->
    <broker-tests.forks>1</broker-tests.forks>
    <argLine>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC</argLine>
  </properties>

  <!-- The Bouncy Castle of Pulsar 4.1 names its parts by ranges, which makes Maven ask every repository. -->
  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>org.bouncycastle</groupId>
        <artifactId>bc-jdk18on-bom</artifactId>
        <version>${bouncycastle.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
      <version>${jspecify.version}</version>
    </dependency>
  </dependencies>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-clean-plugin</artifactId>
          <version>3.4.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-resources-plugin</artifactId>
          <version>3.3.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId>
          <version>3.14.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <version>3.5.4</version>
          <configuration>
            <redirectTestOutputToFile>true</redirectTestOutputToFile>
            <useModulePath>false</useModulePath>
            <runOrder>alphabetical</runOrder>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <version>3.4.2</version>
          <configuration>
            <archive>
              <manifest>
                <addDefaultImplementationEntries>true</addDefaultImplementationEntries>
              </manifest>
              <manifestEntries>
                <Automatic-Module-Name>${module.name}</Automatic-Module-Name>
              </manifestEntries>
            </archive>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.1.4</version>
        </plugin>
        <plugin>
          <artifactId>maven-deploy-plugin</artifactId>
          <version>3.1.4</version>
        </plugin>
        <plugin>
          <artifactId>maven-dependency-plugin</artifactId>
          <version>3.8.1</version>
        </plugin>
        <plugin>
          <groupId>org.codehaus.mojo</groupId>
          <artifactId>exec-maven-plugin</artifactId>
          <version>3.5.1</version>
        </plugin>
      </plugins>
    </pluginManagement>
    <plugins>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <executions>
          <execution>
            <id>copy-license</id>
            <phase>prepare-package</phase>
            <goals>
              <goal>copy-resources</goal>
            </goals>
            <configuration>
              <outputDirectory>${project.build.outputDirectory}/META-INF</outputDirectory>
              <resources>
                <resource>
                  <directory>${maven.multiModuleProjectDirectory}</directory>
                  <includes>
                    <include>LICENSE</include>
                  </includes>
                </resource>
              </resources>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <!-- The POM that is published, and put in the jar, has no parent and spells out every version. -->
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>flatten-maven-plugin</artifactId>
        <version>1.7.3</version>
        <configuration>
          <flattenMode>ossrh</flattenMode>
          <outputDirectory>${project.build.directory}</outputDirectory>
          <updatePomFile>true</updatePomFile>
        </configuration>
        <executions>
          <execution>
            <phase>prepare-package</phase>
            <goals>
              <goal>flatten</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
      <!-- Sources and Javadoc are made in the install phase, so that verify does not pay for them. Maven runs a
           phase's built-in step first, so that one is switched off and declared again after these two. -->
      <plugin>
        <artifactId>maven-source-plugin</artifactId>
        <version>3.3.1</version>
        <executions>
          <execution>
            <phase>install</phase>
            <goals>
              <goal>jar-no-fork</goal>
            </goals>
            <configuration>
              <skipSource>${maven.install.skip}</skipSource>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-javadoc-plugin</artifactId>
        <version>3.12.0</version>
        <configuration>
          <skip>${maven.install.skip}</skip>
          <!-- Public only because they span packages or modules. They are no part of the API. -->
          <excludePackageNames>*.internal:*.internal.*:*.autoconfigure:*.actuate</excludePackageNames>
          <doclint>all,-missing</doclint>
          <quiet>true</quiet>
          <legacyMode>true</legacyMode>
          <additionalOptions>-sourcepath '${project.build.sourceDirectory}'</additionalOptions>
          <detectOfflineLinks>false</detectOfflineLinks>
          <additionalJOption>-J-XX:TieredStopAtLevel=1</additionalJOption>
        </configuration>
        <executions>
          <execution>
            <phase>install</phase>
            <goals>
              <goal>jar</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-install-plugin</artifactId>
        <executions>
          <execution>
            <id>default-install</id>
            <phase>none</phase>
          </execution>
          <execution>
            <id>install-with-sources-and-javadoc</id>
            <phase>install</phase>
            <goals>
              <goal>install</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
      <!-- Runs once, from here, over every Java file of the checkout: mvn -N spotless:apply -->
      <plugin>
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <version>3.5.1</version>
        <inherited>false</inherited>
        <configuration>
          <java>
            <includes>
              <include>**/src/main/java/**/*.java</include>
              <include>**/src/test/java/**/*.java</include>
            </includes>
            <excludes>
              <exclude>**/target/**</exclude>
            </excludes>
            <palantirJavaFormat>
              <version>2.90.0</version>
            </palantirJavaFormat>
          </java>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>demo</id>
      <properties>
        <maven.test.skip>true</maven.test.skip>
      </properties>
      <build>
        <defaultGoal>verify</defaultGoal>
      </build>
    </profile>

    <profile>
      <id>dashboard</id>
      <properties>
        <skipTests>true</skipTests>
      </properties>
      <build>
        <defaultGoal>verify</defaultGoal>
      </build>
    </profile>

    <profile>
      <id>bench</id>
      <properties>
        <skipTests>true</skipTests>
      </properties>
      <build>
        <defaultGoal>verify</defaultGoal>
      </build>
    </profile>

    <profile>
      <id>faults</id>
      <properties>
        <skipTests>true</skipTests>
      </properties>
      <build>
        <defaultGoal>verify</defaultGoal>
      </build>
    </profile>

    <profile>
      <id>matrix</id>
      <build>
        <defaultGoal>validate</defaultGoal>
        <plugins>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>exec-maven-plugin</artifactId>
            <inherited>false</inherited>
            <executions>
              <execution>
                <id>matrix</id>
                <phase>validate</phase>
                <goals>
                  <goal>exec</goal>
                </goals>
                <configuration>
                  <executable>${project.basedir}/delay-test/matrix/run</executable>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>

    <!-- Lays what Maven Central asks for into target/central, and uploads nothing. See CONTRIBUTING.md. -->
    <profile>
      <id>release</id>
      <properties>
        <altDeploymentRepository>central-bundle::file:${maven.multiModuleProjectDirectory}/target/central</altDeploymentRepository>
      </properties>
      <build>
        <defaultGoal>deploy</defaultGoal>
        <plugins>
          <plugin>
            <artifactId>maven-enforcer-plugin</artifactId>
            <version>3.5.0</version>
            <inherited>false</inherited>
            <executions>
              <execution>
                <goals>
                  <goal>enforce</goal>
                </goals>
                <configuration>
                  <rules>
                    <requireReleaseVersion>
                      <message>Set a version that is no snapshot. CONTRIBUTING.md has the command.</message>
                    </requireReleaseVersion>
                    <requireProperty>
                      <property>delaywheel.url</property>
                      <regex>https://.+</regex>
                      <regexMessage>Give the public repository's address, as -Ddelaywheel.url=https://...</regexMessage>
                    </requireProperty>
                  </rules>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <groupId>org.cyclonedx</groupId>
            <artifactId>cyclonedx-maven-plugin</artifactId>
            <version>2.9.1</version>
            <executions>
              <execution>
                <phase>package</phase>
                <goals>
                  <goal>makeBom</goal>
                </goals>
                <configuration>
                  <outputFormat>json</outputFormat>
                  <includeProvidedScope>false</includeProvidedScope>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <!-- Last in the install phase, when sources and Javadoc are there. -->
          <plugin>
            <artifactId>maven-gpg-plugin</artifactId>
            <version>3.2.8</version>
            <executions>
              <execution>
                <phase>install</phase>
                <goals>
                  <goal>sign</goal>
                </goals>
                <configuration>
                  <skip>${maven.install.skip}</skip>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>

    <profile>
      <id>ci</id>
      <properties>
        <excludedGroups/>
        <broker-tests.forks>2</broker-tests.forks>
        <maven.compiler.failOnWarning>true</maven.compiler.failOnWarning>
      </properties>
      <build>
        <plugins>
          <plugin>
            <groupId>com.diffplug.spotless</groupId>
            <artifactId>spotless-maven-plugin</artifactId>
            <inherited>false</inherited>
            <executions>
              <execution>
                <phase>validate</phase>
                <goals>
                  <goal>check</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
          <!-- The last release, which the tests of compatibility compare this checkout with. -->
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>exec-maven-plugin</artifactId>
            <inherited>false</inherited>
            <executions>
              <execution>
                <id>build-release</id>
                <phase>initialize</phase>
                <goals>
                  <goal>exec</goal>
                </goals>
                <configuration>
                  <executable>${project.basedir}/.ci/release</executable>
                  <arguments>
                    <argument>-Dmaven.repo.local=${settings.localRepository}</argument>
                  </arguments>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <configuration>
              <showWarnings>true</showWarnings>
              <compilerArgs>
                <arg>-XDcompilePolicy=simple</arg>
                <arg>--should-stop=ifError=FLOW</arg>
              </compilerArgs>
              <annotationProcessorPaths combine.children="append">
                <path>
                  <groupId>com.google.errorprone</groupId>
                  <artifactId>error_prone_core</artifactId>
                  <version>2.42.0</version>
                </path>
                <path>
                  <groupId>com.uber.nullaway</groupId>
                  <artifactId>nullaway</artifactId>
                  <version>0.13.2</version>
                </path>
              </annotationProcessorPaths>
            </configuration>
            <executions>
              <execution>
                <id>default-compile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>-Xplugin:ErrorProne -XepExcludedPaths:.*/(target|generated)/.* -Xep:NullAway:ERROR -XepOpt:NullAway:AnnotatedPackages=io.delaywheel</arg>
                  </compilerArgs>
                </configuration>
              </execution>
              <execution>
                <id>default-testCompile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>-Xplugin:ErrorProne -XepExcludedPaths:.*/(target|generated)/.* -Xep:NullAway:OFF</arg>
                  </compilerArgs>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
