package io.delaywheel.spring.actuate;

import static io.delaywheel.spring.actuate.Site.HOSTILE;
import static io.delaywheel.spring.actuate.Site.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import io.delaywheel.DelayId;
import io.delaywheel.Destination;
import io.delaywheel.Ending;
import io.delaywheel.Fate;
import io.delaywheel.Operations;
import io.delaywheel.spi.PublishResult;
import io.delaywheel.spring.actuate.Site.Answer;
import java.net.http.HttpRequest.BodyPublishers;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

class WheelEndpointTest {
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
    void theSummaryTellsWhatIsLateAndWhy() {
        Destination down = Destination.of("unreachable");
        site.publisher.down.put(down, "Connection refused");
        DelayId id = site.overdue(site.message("unreachable"), 300);

        soon().until(() -> site.get("/delay").text("/destinations/0/state").equals("DOWN"));
        Answer summary = site.get("/delay");
        assertThat(summary.text("/status")).isEqualTo("DEGRADED");
        assertThat(summary.text("/findings/0/text")).contains("5 min", "Connection refused");
        assertThat(summary.text("/destinations/0/overdue/value")).isEqualTo("1");
        assertThat(summary.json().at("/instances/0/shards")).hasSize(64);

        site.publisher.down.remove(down);
        soon().until(() -> site.template.find(id).isEmpty()
                && site.get("/delay").text("/status").equals("UP"));
        soon().untilAsserted(() -> assertThat(
                        site.get("/delay").json().at("/lateness/maxMs").asLong())
                .isGreaterThanOrEqualTo(300_000));
    }

    @Test
    void aRateLimitDoesNotHideAFailingMessage() {
        Destination paced = Destination.of("paced");
        site.context.getBean(Operations.class).limitRate(paced, 1_000);
        site.publisher.answers.put(paced, PublishResult.unknown("timed out"));
        DelayId id = site.overdue(site.message("paced"), 100);

        soon().until(() -> site.get("/delay").text("/destinations/0/state").equals("STALLED"));
        assertThat(site.get("/delay").text("/findings/0/text")).contains("timed out");

        site.publisher.answers.remove(paced);
        soon().until(() -> site.template.find(id).isEmpty());
    }

    @Test
    void searchesArePagedAndTheTimelineCountsWhatFallsDue() {
        Instant start = Instant.parse("2090-01-01T00:00:00Z");
        List<String> ids = IntStream.range(0, 3)
                .mapToObj(i -> site.message("found")
                        .name("found:" + i)
                        .tag("customer:7")
                        .at(start.plus(Duration.ofDays(i)))
                        .send()
                        .id()
                        .toString())
                .toList();

        Answer first = site.get("/delay/messages?to=found&size=2");
        assertThat(first.json().findValuesAsText("id")).isEqualTo(ids.subList(0, 2));
        assertThat(found("to=found&size=2&cursor=" + first.text("/next"))).containsExactly(ids.get(2));
        assertThat(found("tag=customer:7")).isEqualTo(ids);
        assertThat(found("name=found:1")).containsExactly(ids.get(1));
        assertThat(found("id=" + ids.get(2))).containsExactly(ids.get(2));
        assertThat(found("from=2090-01-02T00:00:00Z&before=2090-01-03T00:00:00Z"))
                .containsExactly(ids.get(1));
        assertThat(site.get("/delay/timeline?range=month&from=" + start).json().get("counts"))
                .extracting(JsonNode::asInt)
                .startsWith(1, 1, 1, 0);
    }

    @Test
    void payloadsAndPropertyValuesAreHidden() {
        DelayId id = site.message("private")
                .property("card", "secret value")
                .delay(Duration.ofHours(1))
                .send()
                .id();

        Answer message = site.get("/delay/message?id=" + id);

        assertThat(message.text("/properties/0/name")).isEqualTo("card");
        assertThat(message.body() + site.get("/delay/messages?to=private").body())
                .doesNotContain("secret");
    }

    @Test
    void aPendingMessageIsMovedSentOrCancelled() {
        DelayId moved = site.pending("writes", "moved");
        DelayId cancelled = site.pending("writes", "cancelled");

        site.post("reschedule", Map.of("id", moved.toString(), "at", "2080-01-01T01:00+01:00"));
        assertThat(site.template.find(moved).orElseThrow().due()).isEqualTo("2080-01-01T00:00:00Z");
        site.post("send-now", Map.of("id", moved.toString()));
        soon().until(() -> site.publisher.acknowledged.contains(moved));

        assertThat(site.post("cancel", Map.of("id", cancelled.toString())).text("/outcome"))
                .isEqualTo("CANCELLED");
        assertThat(site.post("cancel", Map.of("id", cancelled.toString())).status())
                .isEqualTo(404);
    }

    @Test
    void parkedMessagesAreRetriedOrDiscarded() {
        DelayId keyed = site.park(site.message("broken").key("k"), "too large");
        DelayId discarded = site.park(site.message("broken"), "too large");
        assertThat(site.get("/delay/parked?to=broken").json().findValuesAsText("parkReason"))
                .containsExactly("too large", "too large");
        assertThat(site.post("cancel", Map.of("id", keyed.toString())).status()).isEqualTo(409);

        assertThat(site.post("discard", Map.of("to", "broken", "tag", "only these"))
                        .status())
                .isEqualTo(400);

        assertThat(site.post("discard", Map.of("id", discarded.toString())).text("/changed"))
                .isEqualTo("1");
        assertThat(site.post("retry", Map.of("to", "broken")).text("/skippedKeyed"))
                .isEqualTo("1");
        site.post("retry", Map.of("id", keyed.toString(), "outOfOrder", true));

        soon().until(() -> site.publisher.acknowledged.contains(keyed));
        assertThat(site.template.find(discarded)).isEmpty();
        assertThat(site.publisher.acknowledged).doesNotContain(discarded);
    }

    @Test
    void historyTellsADeliveredFromACancelledAndAMistypedName() {
        site.post("send-now", Map.of("id", site.pending("asked", "went").toString()));
        site.post("cancel", Map.of("id", site.pending("asked", "stayed").toString()));

        soon().until(() ->
                site.get("/delay/history?name=went").text("/endings/0/fate").equals("DELIVERED"));
        assertThat(site.template.history("stayed"))
                .extracting(Ending::fate, Ending::operator)
                .containsExactly(tuple(Fate.CANCELLED, "an unnamed user"));
        Answer mistyped = site.get("/delay/history?name=wnet");
        assertThat(mistyped.json().get("endings")).isEmpty();
        assertThat(Instant.parse(mistyped.text("/completeSince")))
                .isBefore(Instant.now().plusSeconds(2));
    }

    @Test
    void aBulkChangeIsCountedFirstAndChangesNothingUntilItIsRun() {
        DelayId id = site.pending("bulk", "shifted");
        Instant due = site.template.find(id).orElseThrow().due();

        Answer counted = site.post("bulk-shift", Map.of("to", "bulk", "by", "-90 min"));
        assertThat(counted.text("/selected")).isEqualTo("1");
        assertThat(site.template.find(id).orElseThrow().due()).isEqualTo(due);
        assertThat(site.get("/delay/bulk").json().findValuesAsText("job")).contains(counted.text("/job"));

        assertThat(site.post("bulk-run", Map.of("job", counted.text("/job"))).text("/done"))
                .isEqualTo("true");
        assertThat(site.template.find(id).orElseThrow().due()).isEqualTo(due.minus(Duration.ofMinutes(90)));
        assertRefused(site.post("bulk-run", Map.of("job", "none")), 404, "There is no job");
        assertRefused(site.post("bulk-shift", Map.of("to", "bulk")), 400, "by is missing");
        assertRefused(site.post("bulk-cancel", Map.of()), 400, "The search is empty");
        assertRefused(site.post("bulk-cancel", Map.of("to", "bulk", "tags", "a")), 400, "no field 'tags'");
        assertRefused(site.post("bulk-cancel", Collections.singletonMap("tag", null)), 400, "tag is null");
        assertRefused(site.post("bulk-redirect", Map.of("to", "bulk", "target", "bulk")), 400, "Give another topic");
        assertRefused(
                site.post("bulk-redirect", Map.of("to", "bulk", "tag", "t", "target", "b")),
                400,
                "a whole destination");
        assertRefused(site.post("bulk-cancel", Map.of("to", "bulk", "by", "1h")), 400, "Only bulk-shift takes by");
        assertRefused(site.post("limit-rate", Map.of("to", "bulk", "perSecond", "1,5")), 400, "Give a number");
    }

    @Test
    void aDestinationIsPausedAndResumed() {
        assertThat(site.post("pause", Map.of("to", "held")).text("/paused")).isEqualTo("true");
        assertThat(site.get("/delay").json().findValuesAsText("kind")).contains("paused");
        assertThat(site.post("resume", Map.of("to", "held")).text("/paused")).isEqualTo("false");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            message                                                       | The id is null
            message?id=%20                                                | The id is blank
            message?id=order-17                                           | is not a message id
            messages?id=order-17                                          | is not a message id
            message?id=timeout:17                                         | is not a message id
            messages?size=0                                               | The page size is 0
            parked?size=1001                                              | The page size is 1001
            messages?size=many                                            | Give a number
            messages?cursor=2                                             | is not a cursor
            messages?name=a%00b                                           | holds a NUL
            messages?to=two%20words                                       | is not a topic name
            messages?from=2030-01-01T00:00                                | is not a time with a zone
            messages?from=2031-01-01T00:00:00Z&before=2030-01-01T00:00:00Z | Give an end that is after the start
            history?to=orders                                             | by id, name or tag
            history?name=a&cursor=2                                       | is not a cursor of history
            summary?offset=-1                                             | Give zero or a whole number
            breakdown?from=2030-01-01T00:00:00Z                           | Give from and before
            timeline?range=year                                           | Give hour, day or month
            timeline?from=%2B999999999-01-01T00:00:00Z                    | Give a start
            """)
    void aBadReadGetsA400ThatNamesTheCause(String path, String cause) {
        Answer answer = site.get("/delay/" + path);

        assertThat(answer.status()).isEqualTo(400);
        assertThat(answer.text("/error")).contains(cause);
    }

    @Test
    void aBadWriteNamesItsCauseAndChangesNothing() {
        DelayId id = site.pending("writes", "untouched");
        Instant due = site.template.find(id).orElseThrow().due();

        assertRefused(site.post("cancel", Map.of()), 400, "The id is missing");
        assertRefused(site.post("pause", Map.of()), 400, "The destination is missing");
        assertRefused(site.post("reschedule", Map.of("id", id.toString())), 400, "Give either at");
        assertRefused(site.post("reschedule", Map.of("id", id.toString(), "delay", 30)), 400, "with a unit");
        assertRefused(site.post("discard", Map.of("id", id.toString(), "to", "writes")), 400, "Give either id");
        assertRefused(site.post("discard", Map.of("id", id.toString())), 409, "is not parked");
        assertRefused(site.post("erase", Map.of("id", id.toString())), 404, "There is no action");
        assertRefused(site.get("/delay/message?id=" + UUID.randomUUID()), 404, "No message");
        assertThat(site.template.find(id).orElseThrow().due()).isEqualTo(due);
    }

    @Test
    void anotherOriginCannotWriteEvenWhereCorsLetsItRead() {
        DelayId id = site.pending("writes", "wanted by a stranger");
        Map<String, String> body = Map.of("id", id.toString());

        assertRefused(site.post("cancel", body, "Origin", "https://example.com"), 403, "another origin");
        assertRefused(site.post("cancel", body, "Sec-Fetch-Site", "same-site"), 403, "another origin");
        assertThat(site.send(site.request("/delay/cancel?id=" + id).POST(BodyPublishers.noBody()))
                        .status())
                .isEqualTo(415);
        assertThat(site.get("/delay/cancel?id=" + id).status()).isEqualTo(404);
        assertThat(site.template.find(id)).isPresent();
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void logsHoldWritesButNoPayloadAndNoForgedLine(CapturedOutput log) {
        DelayId id = site.park(site.message("logged").name(HOSTILE).key(HOSTILE), HOSTILE);

        site.post("cancel", Map.of("id", HOSTILE));
        site.post("discard", Map.of("id", id.toString()));

        soon().until(() -> log.getAll().contains("\\u000aERROR forged"));
        assertThat(log.getAll()).contains("discard of '" + id).doesNotContain("\nERROR forged", "secret payload");
    }

    @Test
    void theDashboardIsServedWithItsOwnAssetsOnly() {
        assertThat(site.get("/delay/dashboard", "Accept", "text/html").body()).contains("default-src 'none'");
        assertThat(site.get("/delay/assets/main.js").status()).isEqualTo(200);
        assertThat(site.get("/delay/assets/WheelEndpoint.class").status()).isEqualTo(404);
    }

    private static List<String> found(String query) {
        return site.get("/delay/messages?" + query).json().findValuesAsText("id");
    }

    private static void assertRefused(Answer answer, int status, String cause) {
        assertThat(answer.status()).as(answer.body()).isEqualTo(status);
        assertThat(answer.text("/error")).contains(cause);
    }
}
