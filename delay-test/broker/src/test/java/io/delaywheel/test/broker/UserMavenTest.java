package io.delaywheel.test.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UserMavenTest {

    private final Properties properties = new Properties();
    private final Map<String, String> environment = new HashMap<>();
    private final UserMaven maven = new UserMaven(properties, environment);

    @TempDir
    Path home;

    @BeforeEach
    void useAnEmptyHome() {
        properties.setProperty("user.home", home.toString());
    }

    @Test
    void findsTheLocalRepositoryInMavensOwnOrder() throws IOException {
        assertThat(maven.localRepository()).isEqualTo(home.resolve(".m2/repository"));

        environment.put("MAVEN_HOME", home.resolve("maven").toString());
        settings("maven/conf/settings.xml", "<localRepository>${user.home}/global</localRepository>");
        settings(".m2/settings.xml", "<!-- <localRepository>/no</localRepository> -->");
        assertThat(maven.localRepository()).isEqualTo(home.resolve("global"));

        environment.put("PLACE", home.toString());
        settings(".m2/settings.xml", "<localRepository> ${env.PLACE}/user </localRepository>");
        assertThat(maven.localRepository()).isEqualTo(home.resolve("user"));

        Path named = settings("named.xml", "<localRepository>${user.home}/named</localRepository>");
        environment.put("MAVEN_CMD_LINE_ARGS", " -B -s " + named + " test");
        assertThat(maven.localRepository()).isEqualTo(home.resolve("named"));

        properties.setProperty("localRepository", home.resolve("surefire").toString());
        assertThat(maven.localRepository()).isEqualTo(home.resolve("surefire"));

        properties.setProperty("maven.repo.local", home.resolve("given").toString());
        assertThat(maven.localRepository()).isEqualTo(home.resolve("given"));
    }

    @Test
    void recordsTheBrokersJarsWithTheirClassifiersAndNoneOfOurTests() throws IOException {
        List<Artifact> jars = BrokerJars.recorded();
        assertThat(jars).extracting(Artifact::name).contains("pulsar-broker").doesNotContain("junit-jupiter");
        assertThat(jars).extracting(Artifact::classifier).contains("linux-x86_64");
        Path repository = UserMaven.ofThisJvm().localRepository();
        assertThat(jars).allSatisfy(jar -> assertThat(jar.in(repository)).exists());
    }

    /** This build's own repository stands in for the remote one, and holds the plugin that does the fetching. */
    @Test
    @Tag("ci")
    void fetchesMissingJarsThroughTheUsersSettings() throws Exception {
        Path mirrored = settings(
                "mirrored.xml",
                "<mirrors><mirror><id>here</id><mirrorOf>*</mirrorOf><url>%s</url></mirror></mirrors>"
                        .formatted(UserMaven.ofThisJvm().localRepository().toUri()));
        environment.putAll(System.getenv());
        environment.keySet().removeAll(List.of("MAVEN_ARGS", "MAVEN_OPTS"));
        environment.put("MAVEN_CMD_LINE_ARGS", "-s " + mirrored);
        properties.setProperty("maven.home", System.getProperty("maven.home", ""));
        properties.setProperty("maven.repo.local", home.resolve("empty").toString());
        List<Artifact> some = BrokerJars.recorded().stream()
                .filter(jar -> jar.name().equals("netty-transport-native-epoll"))
                .toList();

        assertThat(BrokerJars.locate(some, maven, home))
                .isNotEmpty()
                .allSatisfy(
                        jar -> assertThat(jar).startsWith(home.resolve("empty")).isNotEmptyFile());

        List<Artifact> absent = List.of(Artifact.parse("io.delaywheel:absent:jar:1"));
        assertThatThrownBy(() -> BrokerJars.locate(absent, maven, home))
                .hasMessageContaining("Maven could not fetch 1 of")
                .hasMessageContaining("io.delaywheel:absent");
    }

    private Path settings(String name, String content) throws IOException {
        Path file = home.resolve(name);
        Files.createDirectories(file.getParent());
        return Files.writeString(file, "<settings>" + content + "</settings>");
    }
}
