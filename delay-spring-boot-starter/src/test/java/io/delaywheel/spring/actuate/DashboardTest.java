package io.delaywheel.spring.actuate;

import static io.delaywheel.spring.actuate.Site.HOSTILE;
import static io.delaywheel.spring.actuate.Site.soon;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.delaywheel.DelayId;
import io.delaywheel.Destination;
import io.delaywheel.Repeat;
import io.delaywheel.spring.internal.health.Diagnosis;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;
import org.springframework.jdbc.core.JdbcTemplate;

@Tag("ci")
class DashboardTest {
    private static Site site;
    private static Browser browser;

    @BeforeAll
    static void start() {
        site = Site.open();
        browser = new Browser();
    }

    @AfterAll
    static void stop() {
        browser.close();
        site.close();
    }

    @Test
    void aMessageIsFoundAndCancelledByKeyboardAlone() {
        DelayId wanted = site.pending("orders", "timeout:17");
        DelayId other = site.pending("orders", "timeout:18");
        openDashboard();

        browser.press("/");
        browser.press("timeout:17", Keys.ENTER);
        browser.awaitCount("#results tbody tr", 1);
        tabTo("Cancel: timeout:17");
        browser.press(Keys.ENTER);
        browser.awaitText("#confirm", "timeout:17", "no consumer will see it");
        tabTo("Cancel message");
        browser.press(Keys.ENTER);

        browser.awaitText("#results", "No stored message matches");
        assertThat(site.template.find(wanted)).isEmpty();
        assertThat(site.template.find(other)).isPresent();
    }

    @Test
    void aSeriesShowsItsRuleAndHasItsActions() {
        site.message("digests")
                .name("digest:1")
                .repeat(Repeat.cron("0 0 8 29 2 *", ZoneId.of("Asia/Tokyo")))
                .send();
        int sent = site.publisher.acknowledged.size();
        openDashboard();
        browser.awaitText("#series", "digest:1", "0 0 8 29 2 *", "Asia/Tokyo", "Feb");

        confirm("Pause: digest:1");
        browser.awaitText("#series", "Paused series");
        confirm("Resume: digest:1");
        browser.awaitText("#toast", "Resumed. Next:");
        confirm("Skip next: digest:1");
        browser.awaitText("#toast", "Skipped. Next:");
        confirm("Send now: digest:1");
        soon().until(() -> site.publisher.acknowledged.size() > sent);
        confirm("Cancel: digest:1");

        browser.awaitText("#series", "There is no series.");
    }

    private static void confirm(String label) {
        browser.click("#series [aria-label='" + label + "']");
        browser.click("#confirm-yes");
    }

    @Test
    void aParkedMessageShowsItsReasonAndIsRetried() {
        DelayId id = site.park(site.message("invoices").name("invoice:1").key("k"), "The schema does not fit");
        openDashboard();
        browser.awaitText("#parked", "invoice:1", "The schema does not fit");

        browser.click("#parked [aria-label='Retry: invoice:1']");
        browser.click("#confirm [name=outOfOrder]");
        browser.click("#confirm-yes");

        browser.awaitText("#toast", "Retried 1 message.");
        soon().until(() -> site.publisher.acknowledged.contains(id));
        browser.awaitCount("#parked [aria-label='Retry: invoice:1']", 0);
    }

    @Test
    void aBarOfTheTimelineListsItsMessagesInPagesAndOneIsMoved() {
        Instant due = Instant.now().plus(Duration.ofDays(20));
        for (int i = 0; i < 12; i++) {
            site.message("renewals").name("renewal:" + i).at(due).send();
        }
        openDashboard();

        browser.click("[data-range=month]");
        browser.awaitText("#timeline", "in the next month");
        browser.click("#timeline button[aria-label$=': 12']");
        browser.awaitText("#results", "renewal:0", "renewal:9");
        browser.click("#results [data-direction=next]");
        browser.awaitCount("#results tbody tr", 2);

        browser.click("[aria-label='Reschedule: renewal:11']");
        browser.fill("#confirm [name=at]", "2080-06-01T12:00");
        browser.click("#confirm-yes");
        browser.awaitCount("#results tbody tr", 1);
        assertThat(site.template
                        .find("renewal:11")
                        .orElseThrow()
                        .due()
                        .atZone(ZoneId.systemDefault())
                        .toLocalDateTime())
                .isEqualTo("2080-06-01T12:00");
    }

    @Test
    void hostileTextStaysText() {
        Destination topic = Destination.of("<b>bold<i>\"'");
        site.publisher.down.put(topic, HOSTILE);
        site.message(topic.topic()).delay(Duration.ZERO).send();
        DelayId id = site.park(
                site.message("hostile").name(HOSTILE).key(HOSTILE).tag(HOSTILE).property(HOSTILE, "v"), HOSTILE);
        openDashboard();

        browser.awaitText("#verdict", "<b>bold<i>", "<img src=x");
        browser.awaitText("#destinations", "<b>bold<i>", "<img src=x");
        browser.awaitText("#parked", "<img src=x");
        browser.find("#search [name=id]").sendKeys("<img src=x>", Keys.ENTER);
        browser.awaitText("#results .error", "'<img src=x>' is not a message id");
        browser.click("#parked [data-action=open][data-id='" + id + "']");
        browser.awaitText("#message", HOSTILE, "Hidden.");
        browser.click("#message [data-action=discard]");
        browser.awaitText("#confirm", "<img src=x");

        assertThat(browser.count("img, b, [onerror]")).isZero();
        assertThat(browser.driver.getTitle()).endsWith("Delaywheel");
        site.publisher.down.remove(topic);
    }

    @Test
    void aPageOnAnotherOriginCannotWrite() throws IOException {
        DelayId id = site.pending("orders", "wanted by a stranger");
        HttpServer stranger = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        byte[] page = ("<iframe width=1200 height=2000 src='" + site.actuator + "/delay/dashboard'></iframe>")
                .getBytes(UTF_8);
        stranger.createContext("/", exchange -> {
            exchange.getResponseHeaders().add("Content-Type", "text/html");
            exchange.sendResponseHeaders(200, page.length);
            exchange.getResponseBody().write(page);
            exchange.close();
        });
        stranger.start();
        try {
            browser.driver.get("http://127.0.0.1:" + stranger.getAddress().getPort() + "/");
            Object status = browser.driver.executeAsyncScript("""
                    const [url, id, done] = arguments;
                    const body = JSON.stringify({id});
                    Promise.all([
                      fetch(url, {method: 'POST', body, headers: {'Content-Type': 'application/json'}}),
                      fetch(url, {method: 'POST', mode: 'no-cors', body}),
                      fetch(url, {method: 'POST', mode: 'no-cors', body: new URLSearchParams({id})}),
                      fetch(`${url}?id=${id}`, {method: 'POST', mode: 'no-cors'}),
                    ]).then(answers => done(answers[0].status), error => done(error.message));""", site.actuator + "/delay/cancel", id.toString());

            assertThat(status).isEqualTo(403L);
            assertThat(site.template.find(id)).isPresent();
            browser.driver.switchTo().frame(0);
            browser.awaitCount("#results tbody", 1);
            browser.awaitText("header", "Read-only");
            assertThat(browser.count("[data-action=cancel], [data-action=pause]"))
                    .isZero();
        } finally {
            stranger.stop(0);
        }
    }

    @Test
    void underSpringSecurityItShowsEmptyStatesWritesAndExplainsFailures() {
        try (Site guarded = Site.guarded()) {
            browser.driver.get(guarded.actuator + "/delay/dashboard");
            browser.find("#username").sendKeys("operator");
            browser.find("#password").sendKeys("test", Keys.ENTER);
            browser.awaitText(
                    "main", "Everything is on time", "Nothing falls due", "Nothing is parked", "No message is pending");

            DelayId id = guarded.template
                    .message(HOSTILE)
                    .to("orders")
                    .property("note", HOSTILE)
                    .delay(Duration.ofHours(1))
                    .send()
                    .id();
            browser.click("#search .primary");
            browser.click("#results [data-action=open]");
            browser.awaitText("#message", HOSTILE);
            assertThat(browser.count("img, [onerror]")).isZero();
            browser.click("#message [data-action=cancel]");
            browser.click("#confirm-yes");
            browser.awaitText("#toast", "Cancelled.");
            assertThat(guarded.template.find(id)).isEmpty();

            guarded.context.getBean(JdbcTemplate.class).execute("DROP TABLE delay_parked");
            browser.awaitText("#failure", "The database did not answer", "out of date");
        }
        browser.click("#search .primary");
        browser.awaitText("#results", "The application does not answer.");
    }

    private static void openDashboard() {
        browser.driver.get(site.actuator + "/delay/dashboard");
        soon().until(() -> browser.count("#timeline > *") > 0);
    }

    private static void tabTo(String name) {
        for (int presses = 0;
                !browser.driver.switchTo().activeElement().getAccessibleName().equals(name);
                presses++) {
            assertThat(presses).as("presses of Tab to reach " + name).isLessThan(40);
            browser.press(Keys.TAB);
        }
    }

    @Test
    void thePageHasALabelForEachKindOfFinding() {
        assertThat(site.get("/delay/assets/overview.js").body().replace("'", ""))
                .contains(Stream.of(Diagnosis.Kind.values())
                        .map(kind -> " " + kind.label() + ": [")
                        .toList());
    }
}
