package io.delaywheel.spring.actuate;

import static io.delaywheel.spring.actuate.Site.soon;
import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.DelayId;
import io.delaywheel.Due;
import io.delaywheel.Operations;
import io.delaywheel.Repeat;
import io.delaywheel.engine.Engine;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebDriverException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;

/** What someone on call must be able to rely on. */
abstract class DashboardTrustCases extends WithDashboard {

    DashboardTrustCases(boolean managementPort) {
        super(managementPort);
    }

    @Test
    void aPastTimeIsRefusedAndAComingOneIsSpeltOut() {
        DelayId id = site.pending("orders", "moved");
        Instant due = site.template.find(id).orElseThrow().due();
        open("name=moved");
        press("Reschedule: moved");

        for (String past : List.of(
                "0027-02-15T10:00",
                LocalDateTime.now(ZoneId.systemDefault())
                        .minusMonths(11)
                        .withNano(0)
                        .withSecond(0)
                        .toString())) {
            browser.fill("#confirm [name=at]", past);
            browser.click("#confirm-yes");
            browser.awaitText(
                    "#refusal",
                    "Nothing was changed",
                    "in the past",
                    past.startsWith("00") ? "four digits" : "Send now");
        }
        assertThat(site.template.find(id).orElseThrow().due()).isEqualTo(due);

        browser.find("#confirm [name=unit]").sendKeys("days");
        browser.type("#confirm [name=amount]", "9");
        String zone = (String) browser.driver.executeScript("return Intl.DateTimeFormat().resolvedOptions().timeZone");
        browser.awaitText("#understood", zone, "in 9 days");
        confirm("Reschedule");
        browser.awaitText("#toast", "moved: Rescheduled to", zone, "in 9 days");
        assertThat(Duration.between(
                        Instant.now(), site.template.find(id).orElseThrow().due()))
                .isBetween(Duration.ofHours(215), Duration.ofHours(216));
    }

    @Test
    void cancelledMessagesOfAPausedOrDeadDestinationLeaveEveryCount() {
        site.context.getBean(Operations.class).pause(site.template.destination("held"));
        site.publisher.down.put(site.template.destination("held-dead"), "Connection refused");
        long before = onFinestLevel();
        List<List<DelayId>> sent = Stream.of("held", "held-dead")
                .map(to -> sendAll(300, i -> site.message(to).tag("held").delay(Duration.ZERO)))
                .toList();
        open("");
        browser.awaitText(row("held"), "300");
        soon().until(this::onFinestLevel, count -> count >= 600);

        sent.forEach(ids -> ids.subList(0, 280).forEach(site.template::cancel));

        for (String to : List.of("held", "held-dead")) {
            String overdue = row(to) + " [data-label=Overdue]";
            soon().ignoreExceptionsInstanceOf(WebDriverException.class)
                    .until(() -> browser.find(overdue).getText(), "20"::equals);
        }
        soon().until(() -> onFinestLevel() <= before + 40);
        site.template.cancelTag("held");
        soon().until(() -> !site.get("/health/delay").body().contains("late"));
        site.context.getBean(Operations.class).resume(site.template.destination("held"));
    }

    private long onFinestLevel() {
        Gauge gauge = site.context
                .getBean(MeterRegistry.class)
                .get("delay.pending")
                .tag("level", "seconds")
                .gauge();
        return soon().until(gauge::value, value -> !value.isNaN()).longValue();
    }

    @Test
    void resultsFollowTheRefreshIntoHistory() {
        DelayId id = site.pending("orders", "soon");
        open("name=soon");
        browser.awaitText("#results", "Pending");

        site.template.reschedule(id, Due.after(Duration.ZERO));

        browser.awaitText("#history", "Delivered", "History is complete since");
        browser.awaitCount("#results button", 0);
    }

    @Test
    void whatAFilterHidesIsFoundOrTheFilterIsNamed() {
        site.park(site.message("only-parked").name("parked:1"), "too large");
        site.message("orders")
                .name("hidden")
                .tag("customer:9")
                .delay(Duration.ofDays(300))
                .send();
        site.pending("public/default/legacy", "legacy:1");
        site.pending("orders", "in a bar");
        open("");

        browser.click(row("only-parked") + " [data-action=search]");
        browser.awaitText("#aside", "parked:1", "too large");

        browser.click("#search [type=reset]");
        browser.type("#search [name=tag]", "customer:9 ", Keys.ENTER);
        browser.awaitText("#results", "hidden");

        browser.click("#timeline .bars button:has(i.peak)");
        browser.type("#search [name=name]", "hidden", Keys.ENTER);
        browser.awaitText("#results", "The due range hides messages");
        browser.click("#results .notice button");
        browser.awaitText("#results tbody", "hidden");

        browser.click("#search [type=reset]");
        browser.type("#search [name=to]", "legacy", Keys.ENTER);
        browser.awaitText("#results", "taken as persistent://shop/live/legacy", "persistent://public/default/legacy");
        browser.click("#results .notice button");
        browser.awaitText("#results tbody", "legacy:1", "public/default/legacy");
    }

    @Test
    void aLateAnswerReportsOnItsOwnMessageAndALostOneSaysSo() {
        List<DelayId> ids = sendAll(
                2,
                i -> site.message("orders").name(i == 0 ? "A" : "B").tag("pair").delay(Duration.ofHours(9)));
        open("tag=pair");

        site.context.getBean(TransactionTemplate.class).executeWithoutResult(lock -> {
            site.template.reschedule(ids.get(0), Due.after(Duration.ofHours(8)));
            press("Cancel: A");
            confirm("Cancel message");
            browser.awaitText("#confirm", "Waiting for the answer");
            browser.click("#confirm-no");
            press("Cancel: B");
        });

        browser.awaitText("#toast", "A: Cancelled.");
        assertThat(browser.find("#confirm .subject").getText()).isEqualTo("B");
        assertThat(site.template.find(ids.get(1))).isPresent();
        database.losesAnswers = true;
        try {
            confirm("Cancel message");
            browser.awaitText("#refusal", "The outcome is unknown");
        } finally {
            database.losesAnswers = false;
        }
        browser.click("#confirm-no");
        browser.awaitText("#history", "A", "B", "By ann.");
    }

    @Test
    void aDestinationThatNobodyDeliversOrThatHasOnlyParkedMessagesIsNotFlowing() {
        site.park(site.message("refusing"), "too large");
        open("");
        browser.awaitText(row("refusing"), "Has parked");

        Engine engine = site.context.getBean(Engine.class);
        engine.stop();
        try {
            sendAll(10, i -> site.message("orphans").delay(Duration.ZERO));
            ageOnACoarseLevel(215, null);
            open("");
            browser.awaitText(row("orphans"), "Nobody delivers", "225");

            ageOnACoarseLevel(4_000, "one key");
            open("");
            browser.awaitText(row("orphans"), "≥ ");
        } finally {
            site.template.cancelTag("aged");
            engine.start();
            soon().until(() -> engine.inspection().overdue().isEmpty());
        }
    }

    private void ageOnACoarseLevel(int count, String key) {
        Instant due = Instant.now().plus(Duration.ofMinutes(10));
        sendAll(count, i -> site.message("orphans").tag("aged").key(key).at(due));
        JdbcTemplate jdbc = site.context.getBean(JdbcTemplate.class);
        jdbc.update(
                "UPDATE delay_wheel_minutes SET due = due - 900000 WHERE id IN (SELECT id FROM delay_message WHERE tag = 'aged') AND due > ?",
                System.currentTimeMillis());
        jdbc.update("UPDATE delay_message SET due = due - 900000, scheduled = 0 WHERE tag = 'aged' AND scheduled > 0");
    }

    @Test
    void waitingIsShownAndOldRowsDoNotStandUnderANewQuery() {
        site.pending("orders", "first");
        open("name=first");

        Runnable answer = database.stopFor("MessageViews.search");
        try {
            browser.type("#search [name=name]", "second", Keys.ENTER);
            assertThat(browser.count("#results tbody")).isZero();
            browser.awaitText("#results", "Still waiting");
        } finally {
            answer.run();
        }
        browser.awaitText("#results", "No stored message matches the name 'second'");

        answer = database.stopFor("WheelEndpoint");
        try {
            browser.awaitText("#failure", "Waiting for the application or its database", "out of date");
            assertThat(browser.count("body.stale")).isOne();
        } finally {
            answer.run();
        }
        browser.awaitCount("body.stale", 0);
    }

    @Test
    void nothingIsCutOffOnAPhoneOrALaptop() {
        String topic = "partners/" + "couriers".repeat(4) + "/pickups-" + "x".repeat(40);
        site.park(
                site.message(topic).name("a-long-name-".repeat(8)).tag("wide").key("k".repeat(60)),
                "A reason. ".repeat(30));
        site.message(topic)
                .tag("wide")
                .key("k".repeat(60))
                .delay(Duration.ofDays(3))
                .send();
        site.template.cancel(
                site.message(topic).tag("wide").delay(Duration.ofDays(3)).send().id());
        site.message(topic)
                .name("wide-series")
                .tag("wide")
                .repeat(Repeat.cron("0 0 8 29 2 *", ZoneId.of("America/Argentina/Buenos_Aires")))
                .send();
        try {
            for (int width : List.of(390, 1280)) {
                browser.driver.executeCdpCommand(
                        "Emulation.setDeviceMetricsOverride",
                        Map.of("width", width, "height", 900, "deviceScaleFactor", 1, "mobile", false));
                open("tag=wide");
                browser.awaitText("#series", "wide-series");

                assertThat((List<?>) browser.driver.executeScript("""
                        return [...document.querySelectorAll('tbody :is(th, td, button), input, nav a')].filter(one => {
                          const [box, card] = [one, one.closest('.card, header')].map(part => part.getBoundingClientRect());
                          return box.width > 0 && (box.left < card.left || box.right > Math.min(card.right, innerWidth) || one.scrollWidth > one.clientWidth + 1 && one.tagName !== 'INPUT');
                        }).map(one => one.outerHTML.slice(0, 120));"""))
                        .as("cut off at %s px", width)
                        .isEmpty();
                assertThat(browser.find("#results td[data-label=Due]").isDisplayed())
                        .isTrue();
            }
        } finally {
            browser.driver.executeCdpCommand("Emulation.clearDeviceMetricsOverride", Map.of());
            site.template.cancelTag("wide");
        }
    }

    @Test
    void aUserWhoMayOnlyReadGetsNoButtonThatWrites() {
        site.pending("orders", "seen");
        browser.signIn(site, "viewer");
        try {
            open("name=seen");
            browser.awaitText("header", "Read-only");
            browser.awaitText("#results", "seen");

            assertThat(browser.driver.findElements(By.cssSelector("[data-action]")))
                    .extracting(button -> button.getDomAttribute("data-action"))
                    .isSubsetOf("search", "open", "range", "turn");
        } finally {
            browser.signIn(site, "ann");
        }
    }
}
