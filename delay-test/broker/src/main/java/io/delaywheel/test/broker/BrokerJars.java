package io.delaywheel.test.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * The broker's class path. Its jars hold unshaded copies of the client's classes and need their own versions of common
 * libraries, so they are not dependencies of this module's users: the build records their coordinates instead.
 */
final class BrokerJars {

    private static final Pattern COORDINATES = Pattern.compile("[\\w.-]+:[\\w.-]+:jar(:[\\w.+-]+){1,2}");

    private BrokerJars() {}

    static List<Artifact> recorded() throws IOException {
        try (InputStream list = BrokerJars.class.getResourceAsStream("broker-jars.txt")) {
            if (list == null) {
                throw new IllegalStateException("The list of the broker's jars is missing."
                        + " Build delay-test-broker with Maven once: mvn -pl delay-test/broker compile");
            }
            return COORDINATES
                    .matcher(new String(list.readAllBytes(), UTF_8))
                    .results()
                    .map(MatchResult::group)
                    .map(Artifact::parse)
                    .toList();
        }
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
