package io.delaywheel.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.delaywheel.CancelOutcome;
import io.delaywheel.DelayId;
import io.delaywheel.DelayedMessage;
import io.delaywheel.Due;
import io.delaywheel.Receipt;
import io.delaywheel.RescheduleOutcome;
import io.delaywheel.TagCancellation;
import jakarta.annotation.PostConstruct;
import jakarta.annotation.PreDestroy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.camel.CamelContext;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.spi.CamelEvent;
import org.apache.camel.support.EventNotifierSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.Ordered;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;

@Tag("ci")
class ThroughCamelTest {

    private static final Duration HOUR = Duration.ofHours(1);

    static class Sender {
        @DelayedSend(to = "t", delay = "1h", name = "#name")
        public String send(String name) {
            return name;
        }

        @DelayedSend(to = "t", delay = "1h")
        public String sendUnnamed() {
            return "v";
        }
    }

    static class Routes extends RouteBuilder {
        @Override
        public void configure() {
            from("direct:in").to("delay:t?delay=1h&name=routed");
        }
    }

    static class Notifier extends EventNotifierSupport {
        final List<Thread> sends = new CopyOnWriteArrayList<>();

        @Override
        public void notify(CamelEvent event) {
            if (event instanceof CamelEvent.ExchangeSentEvent sent
                    && sent.getEndpoint().getEndpointUri().startsWith("delay:")) {
                sends.add(Thread.currentThread());
            }
        }
    }

    static class EarlyAndLate {
        final List<Receipt> receipts = new ArrayList<>();
        private final DelayTemplate delay;

        EarlyAndLate(DelayTemplate delay) {
            this.delay = delay;
        }

        @PostConstruct
        @PreDestroy
        void send() {
            receipts.add(delay.send("t", "v", HOUR));
        }
    }

    static class Tracer implements SchedulerInterceptor {
        final List<Object> outcomes = new ArrayList<>();

        final List<Object> subjects = new CopyOnWriteArrayList<>();

        /** An interceptor may use the wheel itself. */
        Tracer(DelayTemplate unused) {}

        @Override
        public Map<String, String> propertiesFor(DelayedMessage message) {
            return Map.of("trace", "of " + message.name());
        }

        @Override
        public void scheduled(DelayedMessage message, Receipt receipt) {
            outcomes.add(receipt.outcome());
            throw new IllegalStateException("A broken interceptor.");
        }

        @Override
        public void cancelled(DelayId id, CancelOutcome outcome) {
            heard(id, outcome);
        }

        @Override
        public void cancelled(String name, CancelOutcome outcome) {
            heard(name, outcome);
        }

        @Override
        public void cancelledTag(String tag, TagCancellation outcome) {
            heard(tag, outcome);
        }

        @Override
        public void rescheduled(DelayId id, RescheduleOutcome outcome) {
            heard(id, outcome);
        }

        @Override
        public void rescheduled(String name, RescheduleOutcome outcome) {
            heard(name, outcome);
        }

        private void heard(Object subject, Object outcome) {
            subjects.add(subject);
            outcomes.add(outcome);
        }
    }

    @Test
    void annotationAndTemplatePassTheEndpointOnTheCallersThreadAndGetItsExceptionsUnwrapped() {
        try (ConfigurableApplicationContext app =
                TestApp.schedulingOnly(Sender.class).start()) {
            DelayTemplate delay = app.getBean(DelayTemplate.class);
            Thread caller = Thread.currentThread();
            Notifier notifier = new Notifier();
            app.getBean(CamelContext.class).getManagementStrategy().addEventNotifier(notifier);

            app.getBean(Sender.class).send("annotated");
            delay.cancel(delay.send("t", "v", HOUR).id());
            assertThat(notifier.sends).containsExactly(caller, caller, caller);

            app.getBean(JdbcTemplate.class).execute("DROP TABLE delay_message CASCADE");
            assertThatThrownBy(() -> delay.send("t", "v", HOUR)).isInstanceOf(DataAccessException.class);
        }
    }

    /** Keeps the bean that it is shown, as the post-processors of listener annotations do. */
    static class ListenerRegistrar implements BeanPostProcessor, Ordered {
        Sender seen;

        @Override
        public Object postProcessAfterInitialization(Object bean, String name) {
            if (bean instanceof Sender sender) {
                seen = sender;
            }
            return bean;
        }

        @Override
        public int getOrder() {
            return LOWEST_PRECEDENCE;
        }
    }

    static class Alias {
        @Bean
        Sender alias(Sender original) {
            return original;
        }
    }

    @Test
    void aListenerAndAnAliasSendExactlyOnce() {
        try (ConfigurableApplicationContext app = TestApp.schedulingOnly(
                        ListenerRegistrar.class, Sender.class, Alias.class)
                .start()) {
            app.getBean(ListenerRegistrar.class).seen.sendUnnamed();
            assertThat(new Stored(app).count()).isOne();

            app.getBean("alias", Sender.class).sendUnnamed();
            assertThat(new Stored(app).count()).isEqualTo(2);
        }
    }

    static class Transacted extends RouteBuilder {
        @Override
        public void configure() {
            from("direct:tx")
                    .transacted()
                    .to("delay:t?delay=1h")
                    .filter(body().isEqualTo("bad"))
                    .throwException(new IllegalStateException("Refused."));
        }
    }

    @Test
    void aTransactedRouteCommitsAndRollsBackItsSend() {
        try (ConfigurableApplicationContext app =
                TestApp.schedulingOnly(Transacted.class).start()) {
            ProducerTemplate routes = app.getBean(ProducerTemplate.class);

            routes.sendBody("direct:tx", "good");
            assertThatThrownBy(() -> routes.sendBody("direct:tx", "bad")).hasRootCauseMessage("Refused.");

            assertThat(new Stored(app).count()).isOne();
        }
    }

    @Test
    void sendsWorkBeforeCamelStartsAfterItStopsAndAfterItStartsAgain() {
        EarlyAndLate bean;
        try (ConfigurableApplicationContext app =
                TestApp.schedulingOnly(EarlyAndLate.class).start()) {
            bean = app.getBean(EarlyAndLate.class);
            bean.send();
            app.getBean(CamelContext.class).stop();
            bean.send();
            app.getBean(CamelContext.class).start();
            bean.send();

            assertThat(new Stored(app).count()).isEqualTo(4);
        }
        assertThat(bean.receipts).hasSize(5);
    }

    @Test
    void aRouteJoinsTheCallersTransactionAndInterceptorsSeeEveryWayIn() {
        try (ConfigurableApplicationContext app =
                TestApp.schedulingOnly(Sender.class, Routes.class, Tracer.class).start()) {
            DelayTemplate delay = app.getBean(DelayTemplate.class);
            Stored stored = new Stored(app);

            app.getBean(TransactionTemplate.class).executeWithoutResult(transaction -> {
                app.getBean(ProducerTemplate.class).sendBody("direct:in", "v");
                app.getBean(Sender.class).send("annotated");
                delay.sendAll(List.of(
                        delay.message("v").to("t").name("bulk").delay(HOUR).build()));
                for (String name : List.of("routed", "annotated", "bulk")) {
                    assertThat(stored.message(name).metadata().properties()).containsEntry("trace", "of " + name);
                }
                transaction.setRollbackOnly();
            });
            delay.cancel("routed");
            delay.reschedule("bulk", Due.after(HOUR));
            delay.cancelTag("none");
            DelayId gone = DelayId.of("1:2:3");
            delay.cancel(gone);
            delay.reschedule(gone, Due.after(HOUR));

            assertThat(app.getBean(Tracer.class).outcomes)
                    .containsExactly(
                            Receipt.Outcome.CREATED,
                            Receipt.Outcome.CREATED,
                            Receipt.Outcome.CREATED,
                            CancelOutcome.NOT_FOUND,
                            RescheduleOutcome.NOT_FOUND,
                            new TagCancellation(0, 0),
                            CancelOutcome.NOT_FOUND,
                            RescheduleOutcome.NOT_FOUND);
            assertThat(app.getBean(Tracer.class).subjects).containsExactly("routed", "bulk", "none", gone, gone);
        }
    }
}
