package io.delaywheel.spring.actuate;

import static io.delaywheel.spring.actuate.Site.soon;
import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.Destination;
import io.delaywheel.Inspection;
import io.delaywheel.Operations;
import io.delaywheel.WheelStatus;
import io.delaywheel.engine.Engine;
import io.delaywheel.spring.actuate.Site.Answer;
import io.delaywheel.spring.internal.health.Diagnosis;
import io.delaywheel.spring.internal.health.DownDestinations;
import io.delaywheel.spring.internal.health.WheelDiagnostics;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.mockito.Mockito;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** What an operator is told of many topics, a lost one and an old snapshot. */
@Tag("ci")
class FindingsTest {

    private static Site site;

    @BeforeAll
    static void start() {
        site = Site.open();
    }

    @AfterAll
    static void stop() {
        site.close();
    }

    @Test
    void manyLateTopicsAreSummedUpAndCrowdOutNoOtherFinding() {
        Engine engine = site.context.getBean(Engine.class);
        Operations operations = engine.operations();
        engine.stop();
        operations.pause(Destination.of("held"));
        Instant due = Instant.now().minusSeconds(100);
        site.template.sendAll(IntStream.range(0, 250)
                .mapToObj(i -> site.message("tenant-" + i)
                        .tag("late")
                        .at(due.minusSeconds(i))
                        .build())
                .toList());
        site.context.getBean(JdbcTemplate.class).update("UPDATE delay_message SET scheduled = due");

        Answer summary = site.get("/delay");

        assertThat(summary.json().findValuesAsText("text")).contains("And 240 more of this kind.");
        assertThat(summary.json().findValuesAsText("kind")).hasSize(13).endsWith("paused");
        assertThat(summary.json().at("/destinations")).hasSize(200);
        assertThat(summary.text("/destinations/0/to")).endsWith("tenant-249");
        assertThat(List.of("/destinationCount", "/late/destinations", "/late/messages/value"))
                .map(summary::text)
                .containsExactly("251", "250", "250");

        operations.resume(Destination.of("held"));
        engine.scheduler().cancelTag("late");
        engine.start();
        soon().until(() -> site.get("/delay").text("/status").equals("UP"));
    }

    @Test
    void aLostTopicIsAFaultUntilItIsResumedByItsName() {
        String id = site.pending("forgotten", "waiting").toString();
        site.context.getBean(JdbcTemplate.class).update("DELETE FROM delay_destination WHERE topic LIKE '%forgotten'");

        Answer summary = soon().until(
                        () -> site.get("/delay"),
                        one -> one.text("/findings/0/kind").equals("lost-topic"));

        assertThat(summary.text("/status")).isEqualTo("DEGRADED");
        assertThat(summary.text("/destinations/0/state")).isEqualTo("LOST_TOPIC");
        assertThat(site.get("/delay/messages?to=" + summary.text("/findings/0/topic"))
                        .text("/messages/0/id"))
                .isEqualTo(id);

        site.post("resume", Map.of("to", "forgotten"));

        assertThat(site.get("/delay").text("/status")).isEqualTo("UP");
        site.template.cancel("waiting");
    }

    @Test
    void anOldSnapshotIsNamedAndIsNoFault() {
        Inspection inspection = Mockito.mock(Inspection.class);
        Mockito.when(inspection.status())
                .thenReturn(new WheelStatus(
                        Instant.EPOCH,
                        List.of(),
                        new Inspection.Count(0, Inspection.Accuracy.EXACT),
                        List.of(),
                        null,
                        0,
                        List.of(),
                        new WheelStatus.OldSnapshot("process 4711", Duration.ofMinutes(95), 400_000),
                        WheelStatus.SeriesStatus.NONE));

        Diagnosis diagnosis = new WheelDiagnostics(
                        inspection,
                        new DownDestinations(),
                        List::of,
                        List::of,
                        Engine.builder(new DriverManagerDataSource(
                                        "jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1"))
                                .open(),
                        Duration.ofMinutes(1))
                .diagnose();

        assertThat(diagnosis.verdict()).isEqualTo("UP");
        assertThat(diagnosis.findings()).singleElement().satisfies(finding -> {
            assertThat(finding.kind().label()).isEqualTo("old-snapshot");
            assertThat(finding.text()).contains("process 4711", "1 h 35 min", "400000");
        });
    }
}
