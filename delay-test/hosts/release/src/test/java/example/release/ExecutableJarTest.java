package example.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import example.inbox.Inbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.jar.JarFile;
import java.util.zip.ZipEntry;
import org.apache.pulsar.client.api.Schema;
import org.junit.jupiter.api.Test;

class ExecutableJarTest {

    private static final Path JAR = Path.of("../readme/target/readme-1.jar").toAbsolutePath();

    public record OrderTimeout(String orderId) {}

    @Test
    void withOnlyABrokerAddressItDeliversTheUnpaidOrdersTimeOutAndStopsCleanly() throws Exception {
        Path log = Path.of("target/readme.log");
        Process application = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-jar",
                        JAR.toString(),
                        "--delay.pulsar.service-url=" + System.getProperty("hosts.broker"),
                        "--orders.timeout=3s")
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            await().atMost(Duration.ofSeconds(120))
                    .until(() -> Files.readString(log).contains("Timed out: {\"orderId\":\"A-2\"}"));
            assertThat(Inbox.first("order-timeouts", Schema.JSON(OrderTimeout.class)))
                    .isEqualTo(new OrderTimeout("A-2"));

            application.destroy();
            assertThat(application.waitFor(60, TimeUnit.SECONDS)).isTrue();
            assertThat(Files.readAllLines(log))
                    .noneMatch(line -> line.contains(" ERROR ") || line.contains("Exception"));
        } finally {
            application.destroyForcibly().waitFor();
            System.out.println(Files.readString(log));
        }
    }

    @Test
    void theStarterBringsNothingForTestsBenchmarksOrOptionalFeatures() throws IOException {
        try (JarFile jar = new JarFile(JAR.toFile())) {
            List<String> libraries = jar.stream()
                    .map(ZipEntry::getName)
                    .filter(name -> name.startsWith("BOOT-INF/lib/"))
                    .map(name -> name.substring("BOOT-INF/lib/".length()))
                    .toList();

            assertThat(libraries)
                    .filteredOn(name -> name.startsWith("delay-"))
                    .map(name -> name.replaceFirst("-\\d.*", ""))
                    .containsExactlyInAnyOrder("delay-core", "delay-camel", "delay-spring-boot-starter");
            assertThat(libraries)
                    .noneMatch(
                            name -> name.matches(".*(test|junit|assertj|awaitility|mockito|jqwik|selenium|db-scheduler"
                                    + "|pulsar-broker|pulsar-client-admin-\\d|spring-integration|spring-pulsar|spring-web|actuator"
                                    + "|micrometer-core|connector-j|mariadb).*|postgresql.*"));
        }
    }
}
