package example.release;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArtifactsTest {

    private static final Path INSTALLED = Path.of(System.getProperty("maven.repo.local"), "io", "delaywheel");
    private static final Path DEPLOYED = Path.of("../checkout/target/central/io/delaywheel");

    @Test
    void onlyTheLibraryIsInstalledAndDeployed() throws IOException {
        for (Path repository : List.of(INSTALLED, DEPLOYED)) {
            assertThat(files(repository, ".pom"))
                    .map(pom -> pom.getParent().getParent().getFileName().toString())
                    .containsExactlyInAnyOrder(
                            "delaywheel",
                            "delay-bom",
                            "delay-spring-boot4-starter",
                            "delay-core",
                            "delay-camel",
                            "delay-spring-boot-starter",
                            "delay-broker-filter",
                            "delay-test-broker",
                            "delay-test-kit");
        }
        assertThat(files(DEPLOYED, "-javadoc.jar")).hasSameSizeAs(files(INSTALLED, "-javadoc.jar"));
    }

    @ParameterizedTest
    @CsvSource({
        "delay-core, io.delaywheel, io/delaywheel/Scheduler",
        "delay-camel, io.delaywheel.camel, io/delaywheel/camel/DelayHeaders",
        "delay-spring-boot-starter, io.delaywheel.spring, io/delaywheel/spring/DelayedSend",
        "delay-spring-boot4-starter, io.delaywheel.spring.boot4, io/delaywheel/boot4/Boot4Initializer",
        "delay-broker-filter, io.delaywheel.broker, io/delaywheel/broker/DelayFilter",
        "delay-test-broker, io.delaywheel.test.broker, io/delaywheel/test/broker/LocalBroker",
        "delay-test-kit, io.delaywheel.test, io/delaywheel/test/TestWheel"
    })
    void eachJarHasAModuleNameTheLicenseSourcesAndJavadoc(String artifact, String module, String type)
            throws IOException {
        String sources =
                files(INSTALLED.resolve(artifact), "-sources.jar").get(0).toString();
        try (JarFile classes = new JarFile(sources.replace("-sources.jar", ".jar"));
                JarFile source = new JarFile(sources);
                JarFile javadoc = new JarFile(sources.replace("-sources.jar", "-javadoc.jar"))) {
            assertThat(classes.getManifest().getMainAttributes().getValue("Automatic-Module-Name"))
                    .isEqualTo(module);
            assertThat(classes.getInputStream(classes.getEntry("META-INF/LICENSE")))
                    .hasBinaryContent(Files.readAllBytes(Path.of("../checkout/LICENSE")));
            assertThat(source.getEntry(type + ".java")).isNotNull();
            assertThat(javadoc.getEntry(type + ".html")).isNotNull();
        }
    }

    @Test
    void everyFileOfTheBundleIsSignedAndHasItsChecksums() throws Exception {
        List<Path> published = files(DEPLOYED, "").stream()
                .filter(file -> file.toString().matches(".*\\.(pom|jar|json)"))
                .toList();
        assertThat(published).hasSizeGreaterThan(30);
        for (Path file : published) {
            assertThat(List.of(Path.of(file + ".md5"), Path.of(file + ".sha1"))).allMatch(Files::exists);
            Process gpg = new ProcessBuilder(
                            "gpg", "--homedir", System.getProperty("gpg.homedir"), "--verify", file + ".asc")
                    .redirectErrorStream(true)
                    .start();
            String said = new String(gpg.getInputStream().readAllBytes(), UTF_8);
            assertThat(gpg.waitFor()).as(said).isZero();
        }
    }

    @Test
    void everyPomHasWhatCentralAsksForAndStandsAlone() throws IOException {
        assertThat(files(DEPLOYED, ".pom"))
                .isNotEmpty()
                .allSatisfy(pom -> assertThat(pom)
                        .content()
                        .contains(
                                "<name>Delaywheel",
                                "<description>",
                                "<url>https://",
                                "<license>",
                                "<developer>",
                                "<connection>scm:git:https://")
                        .doesNotContain("<parent>", "${", "SNAPSHOT", "<repositories>"));
    }

    @Test
    void theSbomListsWhatAUserGets() throws IOException {
        assertThat(files(DEPLOYED.resolve("delay-camel"), "-cyclonedx.json"))
                .singleElement()
                .satisfies(sbom -> assertThat(sbom)
                        .content()
                        .contains("pkg:maven/org.apache.pulsar/pulsar-client@", "pkg:maven/io.delaywheel/delay-core@")
                        .doesNotContain("junit"));
    }

    private static List<Path> files(Path folder, String ending) throws IOException {
        try (Stream<Path> all = Files.walk(folder)) {
            return all.filter(file -> file.toString().endsWith(ending)).toList();
        }
    }
}
