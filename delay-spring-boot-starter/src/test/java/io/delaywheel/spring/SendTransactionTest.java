package io.delaywheel.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

@ExtendWith(OutputCaptureExtension.class)
class SendTransactionTest {

    static class Sender {
        @Transactional
        @DelayedSend(to = "t", delay = "1h", name = "#name")
        public String send(String name, Runnable beforeCommit) {
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public void beforeCommit(boolean readOnly) {
                    beforeCommit.run();
                }
            });
            return name;
        }

        @DelayedSend(to = "t", delay = "1h", name = "#name")
        public String alone(String name) {
            return name;
        }
    }

    static class BootsOwn {}

    @EnableTransactionManagement
    static class Declared {}

    @EnableTransactionManagement(order = Ordered.HIGHEST_PRECEDENCE)
    static class Outermost {}

    static Stream<Class<?>> hosts() {
        return Stream.of(BootsOwn.class, Declared.class, Outermost.class);
    }

    @ParameterizedTest
    @MethodSource("hosts")
    void theSendIsInsideTheMethodsTransaction(Class<?> host) {
        try (ConfigurableApplicationContext app =
                TestApp.schedulingOnly(host, Sender.class).start()) {
            Sender sender = app.getBean(Sender.class);
            Stored stored = new Stored(app);

            sender.send("committed", () -> {});
            assertThatIllegalStateException()
                    .isThrownBy(() -> sender.send("undone", () -> {
                        assertThat(stored.has("undone"))
                                .as("stored before the commit")
                                .isTrue();
                        throw new IllegalStateException("The commit fails.");
                    }));

            assertThat(stored.has("committed")).isTrue();
            assertThat(stored.has("undone")).isFalse();
        }
    }

    @Test
    void withoutATransactionTheMessageIsStoredWithOneWarning(CapturedOutput log) {
        try (ConfigurableApplicationContext app =
                TestApp.schedulingOnly(Sender.class).start()) {
            app.getBean(Sender.class).alone("one");
            app.getBean(Sender.class).alone("two");

            assertThat(new Stored(app).count()).isEqualTo(2);
            assertThat(log.getAll())
                    .containsOnlyOnce("Sender.alone ran with no transaction")
                    .containsOnlyOnce("a restart loses them");
        }
    }
}
