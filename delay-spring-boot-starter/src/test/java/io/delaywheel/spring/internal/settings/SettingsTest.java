package io.delaywheel.spring.internal.settings;

import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.Destination;
import io.delaywheel.EngineSettings;
import io.delaywheel.camel.DestinationResolver;
import io.delaywheel.engine.Engine;
import io.delaywheel.pulsar.publish.DestinationSettings;
import io.delaywheel.spring.TestApp;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.pulsar.client.api.CompressionType;
import org.apache.pulsar.client.api.HashingScheme;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.jdbc.core.JdbcTemplate;

@ExtendWith(OutputCaptureExtension.class)
class SettingsTest {

    @Test
    void everySettingReachesItsPlace(CapturedOutput log) {
        TestApp host = TestApp.schedulingOnly()
                .set("delay.schema", "billing")
                .set("delay.max-message-size", "1MB")
                .set("delay.poll-interval", "20ms")
                .set("delay.lease", "9s")
                .set("delay.batch-size", 7)
                .set("delay.max-in-flight-size", "2MB")
                .set("delay.first-backoff", "1s")
                .set("delay.max-backoff", "2s")
                .set("delay.shutdown-timeout", "3s")
                .set("delay.history.retention", "7 days")
                .set("delay.history.destinations", "orders , a/b/c,")
                .set("delay.destination-defaults.compression", "lz4")
                .set("delay.destination-defaults.send-timeout", "4s")
                .set("delay.destinations.order_timeouts.exactly-once", true)
                .set("delay.destinations[a/b/prices.v2].batch-across-keys", true)
                .set("delay.destinations[a/b/prices.v2].hashing-scheme", "Murmur3_32Hash");

        try (ConfigurableApplicationContext app = host.start()) {
            assertThat(app.getBean(Engine.class).settings())
                    .isEqualTo(new EngineSettings(
                            "billing",
                            true,
                            1 << 20,
                            Duration.ofMillis(20),
                            seconds(9),
                            7,
                            2 << 20,
                            seconds(1),
                            seconds(2),
                            seconds(3),
                            Duration.ofDays(7),
                            Set.of(Destination.of("orders"), Destination.of("a/b/c"))));
            assertThat(app.getBean(DelayProperties.class).destinationSettings(app.getBean(DestinationResolver.class)))
                    .isEqualTo(Map.of(
                            Destination.of("order_timeouts"),
                            new DestinationSettings(
                                    true, CompressionType.LZ4, HashingScheme.JavaStringHash, seconds(4)),
                            Destination.of("a/b/prices.v2"),
                            new DestinationSettings(
                                    false, CompressionType.LZ4, HashingScheme.Murmur3_32Hash, seconds(4), true)));
            assertThat(app.getBean(JdbcTemplate.class)
                            .queryForList(
                                    "SELECT table_schema FROM information_schema.tables WHERE table_name = 'DELAY_MESSAGE'",
                                    String.class))
                    .containsExactly("BILLING");
            assertThat(Stream.of("order_timeouts", "order_timeouts-partition-3", "other")
                            .map(Destination::of)
                            .map(app.getBean(DelayProperties.class)
                                    .settingsByDestination(app.getBean(DestinationResolver.class))))
                    .extracting(DestinationSettings::exactlyOnce)
                    .containsExactly(true, true, false);
            assertThat(log).doesNotContain("is unknown");
        }
    }

    private static Duration seconds(int seconds) {
        return Duration.ofSeconds(seconds);
    }

    @ParameterizedTest
    @CsvSource({
        "delay.lease, 6000, delay.lease has no unit",
        "delay.shutdown-timeout, ${grace:30}, delay.shutdown-timeout has no unit",
        "delay.lease, 1 month, no fixed length",
        "delay.lease, soon, not a duration with a unit",
        "delay.batch-size, 0, Give a value from 1 to 10000",
        "delay.enabled, maybe, delay.enabled",
        "delay.pulsar.namespace, shop, Write tenant/namespace",
        "delay.destinations.t.send-timeout, 1ms, Give a value from 1s to 1h",
        "delay.destinations.tenant-*.exactly-once, true, looks like a pattern",
        "delay.destinations[tenant-*].exactly-once, true, looks like a pattern",
        "delay.destinations[a b].exactly-once, true, is not a topic name"
    })
    @Tag("ci")
    void anInvalidSettingFailsTheStart(String name, String value, String cause) {
        assertThat(TestApp.of().set(name, value).failure()).hasStackTraceContaining(cause);
    }

    @ConfigurationProperties("delay.shipping")
    record Shipping(Duration pause) {}

    @EnableConfigurationProperties(Shipping.class)
    static class WithShipping {}

    @Test
    void theApplicationsOwnDurationsUnderThePrefixAreLeftToBoot() {
        try (ConfigurableApplicationContext app = TestApp.schedulingOnly(WithShipping.class)
                .set("delay.shipping.pause", "30")
                .start()) {
            assertThat(app.getBean(Shipping.class).pause()).isEqualTo(Duration.ofMillis(30));
        }
    }

    @Test
    void theApplicationsOwnDurationsDoNotGainOurGrammar() {
        assertThat(TestApp.schedulingOnly(WithShipping.class)
                        .set("delay.shipping.pause", "1m30s")
                        .failure())
                .hasStackTraceContaining("'1m30s' is not a valid duration");
    }

    @Test
    void everyGroupOfSettingsTakesTheGrammarOfAnnotations() {
        try (ConfigurableApplicationContext app = TestApp.schedulingOnly()
                .set("delay.lease", "1m30s")
                .set("delay.first-backoff", "2S")
                .set("delay.destinations.t.send-timeout", "30min")
                .set("delay.intake.threshold", "${unset:1 day}")
                .set("delay.compacted.catch-up-timeout", "2w")
                .start()) {
            DelayProperties bound = app.getBean(DelayProperties.class);
            assertThat(List.of(
                            bound.lease(),
                            bound.firstBackoff(),
                            bound.destinations().get("t").sendTimeout(),
                            app.getBean(IntakeProperties.class).threshold(),
                            app.getBean(CompactedProperties.class).catchUpTimeout()))
                    .containsExactly(seconds(90), seconds(2), seconds(1800), Duration.ofDays(1), Duration.ofDays(14));
        }
    }

    @ConfigurationProperties("delay.extra")
    record Extra(List<String> topics, String colour) {}

    @EnableConfigurationProperties(Extra.class)
    static class Extension {}

    @Test
    void misspeltSettingsAreReportedAndOthersAreNot(CapturedOutput log) {
        StandardEnvironment environment = new StandardEnvironment();
        environment
                .getPropertySources()
                .addLast(new SystemEnvironmentPropertySource(
                        "test-systemEnvironment",
                        Map.of("DELAY_POLL_INTERVAL", "50ms", "DELAY_LEAS", "9s", "DELAY_OF_ANOTHER_TOOL", "1")));
        TestApp host = TestApp.schedulingOnly(Extension.class)
                .set("spring.main.lazy-initialization", true)
                .set("delay.pulsar.servce-url", "x")
                .set("delay.destinations.orders.exactly-onse", true)
                .set("delay.nothing-like-it", 1)
                .set("delay.batchSize", 5)
                .set("delay.extra.topics[0]", "t")
                .set("delay.extra.color", "red");
        host.builder().environment(environment).properties("delay.extra.topics[0]=a", "delay.extra.topics[1]=b");

        host.start().close();

        assertThat(log.getAll().lines().filter(line -> line.contains("is unknown")))
                .map(line ->
                        line.replaceAll(".*The (setting|variable) | is unknown, and has no effect on Delaywheel.", ""))
                .containsExactlyInAnyOrder(
                        "'delay.pulsar.servce-url' Did you mean 'delay.pulsar.service-url'?",
                        "'delay.destinations.orders.exactly-onse' Did you mean 'delay.destinations.orders.exactly-once'?",
                        "'delay.extra.color' Did you mean 'delay.extra.colour'?",
                        "'DELAY_LEAS' Did you mean 'DELAY_LEASE'?",
                        "'delay.nothing-like-it' Correct or remove it.");
    }
}
