package io.delaywheel.spring.internal.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.verifyNoMoreInteractions;

import io.delaywheel.Destination;
import io.delaywheel.camel.DestinationResolver;
import io.delaywheel.pulsar.intake.Intake;
import io.delaywheel.pulsar.publish.DestinationSettings;
import java.util.Arrays;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.pulsar.client.api.CompressionType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** Settings that are given as environment variables. */
@ExtendWith(OutputCaptureExtension.class)
class EnvironmentVariablesTest {

    private final DestinationResolver resolver = new DestinationResolver(Destination.DEFAULT_NAMESPACE);
    private final AnnotationConfigApplicationContext app = new AnnotationConfigApplicationContext();

    @EnableConfigurationProperties({DelayProperties.class, IntakeProperties.class})
    static class Settings {}

    @AfterEach
    void close() {
        app.close();
    }

    @ParameterizedTest
    @CsvSource({"TIMEOUTS, order-timeouts", "0, acme/shop/Prices.v2", "A1, persistent://a/b/c_d:e"})
    void aLabelReachesAnyTopic(String label, String topic, CapturedOutput log) {
        start("DELAY_DESTINATIONS_" + label + "_TOPIC=" + topic, "DELAY_DESTINATIONS_" + label + "_EXACTLY_ONCE=true");

        assertThat(app.getBean(DelayProperties.class).destinationSettings(resolver))
                .containsOnlyKeys(Destination.of(topic));
        assertThat(settings().apply(Destination.of(topic)).exactlyOnce()).isTrue();
        assertThat(log).doesNotContain("WARN");
    }

    @Test
    void aLabelGoesOverWhatAFileSaysOfItsTopic() {
        file("delay.destinations.a-b.compression=lz4", "delay.destinations.a-b.exactly-once=false");
        start("DELAY_DESTINATIONS_X_TOPIC=a-b", "DELAY_DESTINATIONS_X_EXACTLYONCE=true");

        assertThat(settings().apply(Destination.of("a-b")))
                .extracting(DestinationSettings::exactlyOnce, DestinationSettings::compression)
                .containsExactly(true, CompressionType.LZ4);
    }

    @Test
    void twoLabelsForOneTopicAreRefused() {
        start("DELAY_DESTINATIONS_X_TOPIC=a-b", "DELAY_DESTINATIONS_Y_TOPIC=public/default/a-b");

        assertThatIllegalArgumentException().isThrownBy(this::settings).withMessageContaining("Keep one");
    }

    @ParameterizedTest
    @CsvSource({
        "DELAY_DESTINATIONS_ORDER_TIMEOUTS_EXACTLY_ONCE, DELAY_DESTINATIONS_LABEL_TOPIC",
        "DELAY_DESTINATIONS_ORDER_TIMEOUTS_TOPIC, one word",
        "DELAY_DESTINATIONS_ORDERS_EXACTLY_ONSE, DELAY_DESTINATIONS_ORDERS_EXACTLY_ONCE",
        "DELAY_PULSAR_TLS_VERIFY_HOST_NAME, DELAY_PULSAR_TLS_VERIFY_HOSTNAME",
        "DELAY_INTAKE_INBOX_PRICES_LATER_TO, DELAY_INTAKE_INBOX_LABEL_TO"
    })
    void aVariableThatBindsNothingIsReportedWithItsFix(String variable, String fix, CapturedOutput log) {
        file("delay.pulsar.tls.bundle=broker");
        start(variable + "=true");

        assertThat(log).containsPattern("'" + variable + "' is unknown.*" + fix);
    }

    @ParameterizedTest
    @ValueSource(strings = {"DELAY_DESTINATIONS_ORDERS_EXACTLY_ONCE", "DELAY_DESTINATION_DEFAULTS_EXACTLY_ONCE"})
    void aVariableThatBootReadsIsNotReported(String variable, CapturedOutput log) {
        start(variable + "=true");

        assertThat(settings().apply(Destination.of("orders")).exactlyOnce()).isTrue();
        assertThat(log).doesNotContain("WARN");
    }

    @Test
    void aVariableMayOverrideATopicThatAFileNames(CapturedOutput log) {
        file("delay.destinations.order-timeouts.exactly-once=false");
        start("DELAY_DESTINATIONS_ORDER_TIMEOUTS_EXACTLY_ONCE=true");

        assertThat(settings().apply(Destination.of("order-timeouts")).exactlyOnce())
                .isTrue();
        assertThat(log).doesNotContain("WARN");
    }

    @Test
    void aNameThatLostItsDashIsReportedOnceWhenItsTopicIsUsed(CapturedOutput log) {
        start("DELAY_DESTINATIONS_ORDERTIMEOUTS_EXACTLYONCE=true");
        Function<Destination, DestinationSettings> settings = settings();

        assertThat(settings.apply(Destination.of("order-timeouts")).exactlyOnce())
                .isFalse();
        assertThat(settings.apply(Destination.of("order-timeouts")).exactlyOnce())
                .isFalse();
        assertThat(log.getAll()).containsOnlyOnce("do not apply to 'persistent://public/default/order-timeouts'");
    }

    @Test
    void aKeyThatLostItsSlashesIsReportedWhenItsTopicIsUsed(CapturedOutput log) {
        file("delay.destinations.acme/shop/prices.exactly-once=true");
        start();

        assertThat(settings().apply(Destination.of("acme/shop/prices")).exactlyOnce())
                .isFalse();
        assertThat(log).contains("do not apply to 'persistent://acme/shop/prices'");
    }

    @Test
    void aLabelReachesAnyInboxAndGoesOverAFile(CapturedOutput log) {
        file("delay.intake.inboxes.prices-later=old");
        start("DELAY_INTAKE_INBOX_PRICES_TOPIC=prices-later", "DELAY_INTAKE_INBOX_PRICES_TO=a/b/prices");
        Intake.Builder intake = mock();

        app.getBean(IntakeProperties.class).applyTo(intake, resolver);

        verify(intake).inbox(Destination.of("prices-later"), Destination.of("a/b/prices"));
        verifyNoMoreInteractions(intake);
        assertThat(log).doesNotContain("WARN");
    }

    @Test
    void halfAnInboxIsRefused() {
        start("DELAY_INTAKE_INBOX_PRICES_TOPIC=prices-later");

        assertThatIllegalArgumentException()
                .isThrownBy(() -> app.getBean(IntakeProperties.class).applyTo(mock(), resolver))
                .withMessageContaining("'prices' lacks its to");
    }

    @Test
    void anInboxWhoseUnderscoreBecameADotIsReported(CapturedOutput log) {
        start("DELAY_INTAKE_INBOXES_PRICES_LATER=prices");

        assertThat(app.getBean(IntakeProperties.class).inboxes()).containsOnlyKeys("prices.later");
        assertThat(log).contains("names the inbox 'prices.later'", "DELAY_INTAKE_INBOX_LABEL_TOPIC");
    }

    private void file(String... settings) {
        TestPropertyValues.of(settings).applyTo(app);
    }

    private void start(String... variables) {
        Map<String, Object> values = Arrays.stream(variables)
                .map(variable -> variable.split("=", 2))
                .collect(Collectors.toMap(variable -> variable[0], variable -> variable[1]));
        app.getEnvironment()
                .getPropertySources()
                .addFirst(new SystemEnvironmentPropertySource("test-systemEnvironment", values));
        ConfigurationPropertySources.attach(app.getEnvironment());
        app.registerBean(UnknownSettings.class, () -> new UnknownSettings(app, app.getEnvironment()));
        app.register(Settings.class);
        app.refresh();
    }

    private Function<Destination, DestinationSettings> settings() {
        return app.getBean(DelayProperties.class).settingsByDestination(resolver);
    }
}
