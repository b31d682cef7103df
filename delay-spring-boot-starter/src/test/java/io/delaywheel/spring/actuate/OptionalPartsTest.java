package io.delaywheel.spring.actuate;

import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.DelayId;
import io.delaywheel.spring.DelayTemplate;
import io.delaywheel.spring.TestApp;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;

class OptionalPartsTest {

    @Test
    void metersTracingAndHealthCanBeSwitchedOff() {
        try (ConfigurableApplicationContext app = TestApp.schedulingOnly()
                .set("management.metrics.delay.enabled", false)
                .set("management.health.delay.enabled", false)
                .set("management.tracing.enabled", true)
                .set("management.observations.enable.delay.send", false)
                .start()) {
            DelayTemplate template = app.getBean(DelayTemplate.class);
            DelayId id = template.send("orders", "hello", Duration.ofHours(1)).id();

            assertThat(template.find(id).orElseThrow().metadata().properties()).doesNotContainKey("traceparent");
            assertThat(app.getBean(MeterRegistry.class).getMeters())
                    .noneMatch(meter -> meter.getId().getName().startsWith("delay."));
            assertThat(app.getBeanDefinitionNames()).doesNotContain("delayHealthIndicator", "delayEndpoint");
        }
    }

    @Test
    void aDurationWithoutAUnitIsRefused() {
        assertThat(TestApp.schedulingOnly()
                        .set("management.health.delay.stalled-after", 60)
                        .failure())
                .rootCause()
                .hasMessageContaining("stalled-after has no unit");
    }
}
