package io.delaywheel.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.delaywheel.CancelOutcome;
import java.time.Duration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;

@ExtendWith(OutputCaptureExtension.class)
class CancelDelayedTest {

    private static ConfigurableApplicationContext app;
    private static Canceller canceller;
    private static Stored stored;

    @Transactional
    static class Canceller {
        @CancelDelayed(name = "#name", condition = "#really")
        public void cancel(String name, boolean really) {}

        @CancelDelayed(name = "#name", onMiss = OnMiss.IGNORE)
        public void quietly(String name) {}

        @CancelDelayed(name = "#name", onMiss = OnMiss.FAIL)
        public void strictly(String name, Runnable work) {
            work.run();
        }

        @DelayedSend(to = "t", delay = "1d", name = "#name")
        @CancelDelayed(name = "#name")
        public String renew(String name) {
            return "renewed";
        }
    }

    @BeforeAll
    static void start() {
        app = TestApp.schedulingOnly(Canceller.class).start();
        canceller = app.getBean(Canceller.class);
        stored = new Stored(app);
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    private static void send(String name) {
        app.getBean(DelayTemplate.class)
                .message("v")
                .to("t")
                .name(name)
                .delay(Duration.ofHours(1))
                .send();
    }

    @Test
    void cancelsWhenTheConditionHoldsAndTheTransactionCommits() {
        send("a");

        canceller.cancel("a", false);
        app.getBean(TransactionTemplate.class).executeWithoutResult(transaction -> {
            canceller.cancel("a", true);
            transaction.setRollbackOnly();
        });
        assertThat(stored.has("a")).isTrue();

        canceller.cancel("a", true);
        assertThat(stored.has("a")).isFalse();
    }

    @Test
    void aMissIsLoggedOnOneLineUnlessItIsIgnored(CapturedOutput log) {
        canceller.quietly("ignored");
        canceller.cancel("two\nlines", true);

        assertThat(log)
                .contains("Canceller.cancel did not cancel the message named 'two\\u000alines': NOT_FOUND")
                .doesNotContain("ignored");
    }

    @Test
    void aMissThatFailsRollsTheMethodsWorkBack() {
        assertThatExceptionOfType(CancelMissedException.class)
                .isThrownBy(() -> canceller.strictly("absent", () -> send("work")))
                .extracting(CancelMissedException::outcome)
                .isEqualTo(CancelOutcome.NOT_FOUND);

        assertThat(stored.has("work")).isFalse();
    }

    @Test
    void theCancelRunsBeforeTheSend() {
        send("lease");

        canceller.renew("lease");

        assertThat(stored.text("lease")).isEqualTo("renewed");
    }

    @Test
    void aNullNameIsAnErrorEvenWhereAMissIsNot() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> canceller.quietly(null))
                .withMessageContaining("name is null");
    }
}
