package io.delaywheel.spring.actuate;

import static io.delaywheel.spring.actuate.Site.soon;
import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.BulkChange;
import io.delaywheel.BulkOperations;
import io.delaywheel.DelayId;
import io.delaywheel.Ending;
import io.delaywheel.Fate;
import io.delaywheel.MessageQuery;
import io.delaywheel.StoredMessage;
import io.delaywheel.spi.PublishResult;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebDriverException;

/** Bulk work, links and the long table, in a browser. */
@Tag("ci")
class DashboardWorkTest extends WithDashboard {

    DashboardWorkTest() {
        super(false);
    }

    @Test
    void aSearchIsCountedAndThenShiftedOrCancelled() {
        Instant due = Instant.parse("2080-01-01T00:00:00Z");
        List<DelayId> ids =
                sendAll(1_200, i -> site.message("campaign").tag("sale").at(due));
        open("tag=sale");

        browser.click("[data-action=bulk-shift]");
        browser.type("#confirm [name=amount]", "1,5");
        confirm("Count");
        browser.awaitText("#refusal", "such as 90 or 1.5");
        browser.type("#confirm [name=amount]", "1.5h");
        confirm("Count");
        browser.awaitText("#progress", "1,200 messages will be shifted 1 h 30 min later", "The first will leave on");
        assertThat(site.template.find(ids.get(0)).orElseThrow().due()).isEqualTo(due);
        confirm("Shift 1,200 messages");
        browser.awaitText("#toast", "Shifted 1,200 messages");
        assertThat(site.template.find(ids.get(1_199)).orElseThrow().due()).isEqualTo(due.plusSeconds(5_400));

        browser.click("[data-action=bulk-cancel]");
        browser.awaitText("#progress", "1,200 messages will be cancelled");
        browser.click("#confirm-no");
        soon().until(() ->
                site.context.getBean(BulkOperations.class).unfinished().isEmpty());
        browser.click("[data-action=bulk-cancel]");
        confirm("Cancel 1,200 messages");
        browser.awaitText("#history", "Cancelled", "By ann.");
        soon().until(() -> site.template.listTag("sale", null, 1).messages().isEmpty());
    }

    @Test
    void aTextInTheWrongFieldIsPointedOutAndAnEditedSearchOffersNoBulkWork() {
        DelayId id = site.pending("orders", "misplaced");
        open("name=" + id);
        browser.awaitText("#results", "That text is an id.");
        open("tag=misplaced");
        browser.awaitText("#results", "That text is a name.");
        browser.click("#results [data-action=search]");
        browser.awaitText("#results", "Cancel all matches");

        browser.type("#search [name=tag]", "other");

        assertThat(browser.find("[data-action=bulk-cancel]").isDisplayed()).isFalse();
    }

    @Test
    void aJobThatWasLeftIsListedAndTakenUp() {
        DelayId id = site.pending("left", "left:1");
        site.context.getBean(BulkOperations.class).prepare(new BulkChange.Cancel(MessageQuery.ALL.withName("left:1")));
        open("");

        browser.awaitText("#jobs", "Cancel", "left:1", "0 of 1");
        browser.click("#jobs [data-action=bulk-run]");
        confirm("Cancel 1 message");

        browser.awaitCount("#jobs-card[hidden]", 1);
        assertThat(site.template.find(id)).isEmpty();
    }

    @Test
    void aDestinationGetsARateLosesItsParkedMessagesAndIsRedirected() {
        DelayId parked = site.park(site.message("old-name"), "too large");
        DelayId pending = site.pending("old-name", "kept");
        open("");
        String row = row("old-name");

        press("Rate: old-name");
        browser.type("#confirm [name=perSecond]", "2.5");
        confirm("Set rate");
        browser.awaitText(row, "2.5/s");
        press("Discard parked: old-name");
        confirm("Discard 1 message");
        browser.awaitText("#toast", "Discarded 1 message");
        press("Redirect: old-name");
        browser.type("#confirm [name=target]", "new-name");
        confirm("Count");
        browser.awaitText("#progress", "old-name has a rate, and new-name has none", "Check its spelling");
        confirm("Redirect 1 message");
        browser.awaitText("#toast", "Redirected 1 message to persistent://shop/live/new-name");

        assertThat(site.template.history(parked)).extracting(Ending::fate).containsExactly(Fate.DISCARDED);
        assertThat(site.template.find(pending).orElseThrow().to()).isEqualTo(site.template.destination("new-name"));
    }

    @Test
    void aSearchAndAMessageSurviveAReloadAndTheMessageOutlivesItsEnd() {
        DelayId id = site.pending("orders", "linked & #1");
        open("");
        browser.type("#search [name=name]", "linked & #1", Keys.ENTER);
        browser.awaitCount("#results tbody tr", 1);
        browser.click("#results [data-action=open]");

        browser.driver.navigate().refresh();
        browser.awaitText("#message", id.toString(), "Pending");
        assertThat(browser.find("#search [name=name]").getDomProperty("value")).isEqualTo("linked & #1");

        site.template.cancel(id);
        browser.driver.navigate().refresh();
        browser.awaitText("#message", id.toString(), "Cancelled");
    }

    @Test
    void theFocusStaysInTheListAfterAnAction() {
        sendAll(3, i -> site.message("orders").name("focus:" + i).tag("focus").delay(Duration.ofDays(3L - i)));
        open("tag=focus");
        assertThat(browser.find("#results tbody").getText()).containsSubsequence("focus:2", "focus:1", "focus:0");

        press("Cancel: focus:1");
        confirm("Cancel message");

        browser.awaitCount("#results tbody tr", 2);
        soon().ignoreExceptionsInstanceOf(WebDriverException.class)
                .until(() -> browser.driver.switchTo().activeElement().getText(), "focus:0"::equals);
    }

    @Test
    void anAttemptIsExplained() {
        site.publisher.answers.put(site.template.destination("unanswered"), PublishResult.unknown("timed out"));
        site.message("unanswered")
                .name("tried")
                .tag("tried")
                .delay(Duration.ZERO)
                .send();
        soon().until(() -> site.template.find("tried").orElseThrow().state() == StoredMessage.State.ATTEMPTED);

        open("name=tried");

        browser.awaitText("#results", "Attempted", "a consumer may have it already");
        site.template.cancelTag("tried");
    }

    @Test
    void tenThousandTopicsArePagedAndFilteredAndTheirPeakIsBrokenDown() {
        Instant peak = Instant.now().plus(Duration.ofHours(3));
        sendAll(
                10_050,
                i -> site.message("tenant-" + (i < 10_000 ? i : 7))
                        .tag("tenants")
                        .at(peak));
        try {
            open("");
            browser.awaitText("#peak", "tenant-7 51", "and 9,995 more");

            browser.type("#filter", "TENANT-");
            browser.awaitText("#destinations", "1–10 of 10,000");
            browser.click("#destinations [data-direction=next]");
            browser.awaitText("#destinations", "11–20 of 10,000");
            browser.awaitText(row("tenant-9876"), "tenant-9876");
        } finally {
            site.template.cancelTag("tenants");
        }
    }
}
