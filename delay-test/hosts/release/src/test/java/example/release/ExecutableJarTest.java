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
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExecutableJarTest {

    private static Path jar(String host) {
        return Path.of("..", host, "target", host + "-1.jar").toAbsolutePath();
    }

    public record OrderTimeout(String orderId) {}

    /** The route has consumed the first run's message, so the second run's line is its own. */
    @ParameterizedTest
    @ValueSource(strings = {"readme", "readme-boot3"})
    void withOnlyABrokerAddressItDeliversTheUnpaidOrdersTimeOutAndStopsCleanly(String host) throws Exception {
        Path log = Path.of("target", host + ".log");
        Process application = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-jar",
                        jar(host).toString(),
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
                    .noneMatch(line -> line.contains(" ERROR ")
                            || line.contains("Exception")
                            || line.matches(".* WARN .*Camel.*"));
        } finally {
            application.destroyForcibly().waitFor();
            System.out.println(Files.readString(log));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "readme, delay-core delay-camel delay-spring-boot-starter delay-spring-boot4-starter",
        "readme-boot3, delay-core delay-camel delay-spring-boot-starter"
    })
    void theStarterBringsNothingForTestsBenchmarksOrOptionalFeatures(String host, String ours) throws IOException {
        assertThat(libraries(host))
                .filteredOn(name -> name.startsWith("delay-"))
                .map(name -> name.replaceFirst("-\\d.*", ""))
                .containsExactlyInAnyOrder(ours.split(" "));
        assertThat(libraries(host))
                .noneMatch(name ->
                        name.matches(".*(test|junit|assertj|awaitility|mockito|jqwik|selenium|db-scheduler|kotlin"
                                + "|pulsar-broker|pulsar-client-admin-\\d|spring-integration|spring-pulsar|spring-web|actuator"
                                + "|micrometer-core|connector-j|mariadb).*|postgresql.*"));
    }

    @ParameterizedTest
    @CsvSource({"readme, 4.22.", "readme-boot3, 4.18."})
    void allOfCamelButItsPulsarComponentIsOfOneLtsLine(String host, String line) throws IOException {
        assertThat(libraries(host))
                .filteredOn(name -> name.startsWith("camel-") && !name.startsWith("camel-pulsar"))
                .isNotEmpty()
                .allMatch(name -> name.contains("-" + line));
    }

    private static List<String> libraries(String host) throws IOException {
        try (JarFile jar = new JarFile(jar(host).toFile())) {
            return jar.stream()
                    .map(ZipEntry::getName)
                    .filter(name -> name.startsWith("BOOT-INF/lib/"))
                    .map(name -> name.substring("BOOT-INF/lib/".length()))
                    .toList();
        }
    }
}
