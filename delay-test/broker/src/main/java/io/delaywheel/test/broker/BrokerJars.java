package io.delaywheel.test.broker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The broker's class path. Its jars hold unshaded copies of the client's classes and need their own versions of common
 * libraries, so they are not dependencies of this module's users: the build records their coordinates instead.
 */
final class BrokerJars {

    private static final Pattern COORDINATES = Pattern.compile("[\\w.-]+:[\\w.-]+:jar(:[\\w.+-]+){1,2}");

    private static final String IMPORT = """
            <dependency>
              <groupId>%s</groupId><artifactId>%s</artifactId><version>%s</version><type>pom</type><scope>import</scope>
            </dependency>
            """;

    private BrokerJars() {}

    static List<Artifact> recorded() throws IOException {
        try (InputStream list = BrokerJars.class.getResourceAsStream("broker-jars.txt")) {
            if (list == null) {
                throw new IllegalStateException("The list of the broker's jars is missing."
                        + " Build delay-test-broker with Maven once: mvn -pl delay-test/broker compile");
            }
            return parse(new String(list.readAllBytes(), UTF_8));
        }
    }

    /** The jars of any release of Pulsar. Null stands for the recorded one; Maven works out any other. */
    static List<Artifact> of(@Nullable String version, UserMaven maven, Path scratch)
            throws IOException, InterruptedException {
        if (version == null) {
            return recorded();
        }
        Path list = scratch.resolve("broker-jars.txt");
        if (Files.notExists(list)) {

            // DistributedLog stores only functions, which are off. Pulsar 5 would want its test jar too.
            String dependencies = """
                    <dependencyManagement><dependencies>%2$s</dependencies></dependencyManagement>
                    <dependencies><dependency>
                      <groupId>org.apache.pulsar</groupId><artifactId>pulsar-broker</artifactId><version>%1$s</version>
                      <exclusions><exclusion>
                        <groupId>org.apache.distributedlog</groupId><artifactId>distributedlog-core</artifactId>
                      </exclusion></exclusions>
                    </dependency></dependencies>
                    """.formatted(version, pins(version));
            maven.resolve(
                    dependencies,
                    "the jars of Pulsar " + version,
                    scratch,
                    List.of(
                            "-DoutputFile=" + list,
                            "-Dmdep.outputScope=false",
                            "-DincludeTypes=jar",
                            "-DincludeScope=runtime"));
        }
        return parse(Files.readString(list));
    }

    /**
     * Without version pins the broker dies on mismatched jars. Pulsar 4 has them in its parent POM. Pulsar 5 is built with
     * Gradle, which takes the highest version where Maven takes the nearest, and publishes none.
     */
    private static String pins(String version) {
        List<String> boms = version.startsWith("5.")
                ? List.of("com.fasterxml.jackson:jackson-bom:2.21.7", "io.netty:netty-bom:4.2.19.Final")
                : List.of("org.apache.pulsar:pulsar:" + version);
        return boms.stream()
                .map(bom -> IMPORT.formatted((Object[]) bom.split(":", -1)))
                .collect(joining());
    }

    private static List<Artifact> parse(String list) {
        return COORDINATES
                .matcher(list)
                .results()
                .map(MatchResult::group)
                .map(Artifact::parse)
                .toList();
    }

    /** Returns the jars' files, after having Maven fetch those that the local repository lacks. */
    static List<Path> locate(List<Artifact> artifacts, UserMaven maven, Path scratch)
            throws IOException, InterruptedException {
        Path repository = maven.localRepository();
        List<Artifact> missing = artifacts.stream()
                .filter(artifact -> !Files.isRegularFile(artifact.in(repository)))
                .toList();
        if (!missing.isEmpty()) {
            maven.fetch(missing, scratch);
        }
        return artifacts.stream().map(artifact -> artifact.in(repository)).toList();
    }
}
