package io.delaywheel.spring.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.delaywheel.CancelOutcome;
import io.delaywheel.Destination;
import io.delaywheel.camel.PulsarClientSource;
import io.delaywheel.pulsar.publish.ProducerCustomizer;
import io.delaywheel.spring.DelayTemplate;
import io.delaywheel.spring.DelayedSend;
import io.delaywheel.spring.Stored;
import io.delaywheel.spring.TestApp;
import io.delaywheel.test.broker.LocalBroker;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.Set;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.component.pulsar.PulsarComponent;
import org.apache.pulsar.client.api.ProducerBuilder;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;

/** How the starter finds the broker, and what it does without one. */
@ExtendWith(OutputCaptureExtension.class)
@Tag("ci")
class HostBrokerTest {

    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private static void assertDelivers(ConfigurableApplicationContext app) {
        app.getBean(DelayTemplate.class).send("starter-host", "v", Duration.ZERO);
        await().atMost(PATIENCE).until(() -> new Stored(app).count() == 0);
    }

    private static PulsarClient client() throws PulsarClientException {
        return PulsarClient.builder()
                .serviceUrl(LocalBroker.shared().serviceUrl())
                .build();
    }

    static class ClientBean {
        @Bean
        PulsarClient pulsarClient() throws PulsarClientException {
            return client();
        }
    }

    @Test
    void theHostsClientBeanIsUsed() {
        try (ConfigurableApplicationContext app = TestApp.of(ClientBean.class).start()) {
            assertDelivers(app);
            assertThat(app.getBean(PulsarClientSource.class).client()).isSameAs(app.getBean(PulsarClient.class));
        }
    }

    static class ComponentBean {
        @Bean
        PulsarComponent pulsar() throws PulsarClientException {
            PulsarComponent component = new PulsarComponent();
            component.setPulsarClient(client());
            return component;
        }
    }

    @Test
    void theClientOfTheHostsCamelComponentIsUsedAndLeftOpen() throws PulsarClientException {
        PulsarClient hosts;
        try (ConfigurableApplicationContext app =
                TestApp.of(ComponentBean.class).start()) {
            hosts = app.getBean(PulsarComponent.class).getPulsarClient();
            assertDelivers(app);
            assertThat(app.getBean(PulsarClientSource.class).client()).isSameAs(hosts);
        }
        assertThat(hosts.isClosed()).isFalse();
        hosts.close();
    }

    @Test
    void aLazyApplicationWithCamelsAddressDeliversWhatAScheduleOnlyOneStoredAndLeavesNoThread() {
        String url = "jdbc:h2:mem:roles";
        TestApp lazy = TestApp.of()
                .set("spring.datasource.url", url)
                .set("spring.main.lazy-initialization", true)
                .set("camel.component.pulsar.service-url", LocalBroker.shared().serviceUrl());
        Set<Thread> before = Thread.getAllStackTraces().keySet();

        try (ConfigurableApplicationContext front = TestApp.schedulingOnly()
                        .set("spring.datasource.url", url)
                        .start();
                ConfigurableApplicationContext back = lazy.start()) {
            assertDelivers(front);
            assertThat(back.getBeanFactory().containsSingleton("delayEngine")).isTrue();
        }

        await().atMost(PATIENCE)
                .pollInSameThread()
                .untilAsserted(() -> assertThat(Thread.getAllStackTraces().keySet())
                        .filteredOn(thread -> !before.contains(thread))
                        .extracting(Thread::getName)
                        .filteredOn(name -> !name.startsWith("ForkJoinPool.commonPool"))
                        .isEmpty());
    }

    static class Mistaken extends RouteBuilder {
        @Override
        public void configure() {
            from("direct:in").to("delay:public/misrouted/t?delay=1h");
        }
    }

    static class Sender {
        @DelayedSend(to = "public/defualt/t", delay = "1h")
        @DelayedSend(to = "starter-not-yet-created", delay = "1h")
        public String send() {
            return "v";
        }
    }

    @Test
    void aLiteralDestinationThatCannotWorkIsLoggedWithItsFix(CapturedOutput log) {
        try (ConfigurableApplicationContext app =
                TestApp.delivering(Sender.class, Mistaken.class).start()) {
            await().atMost(PATIENCE)
                    .untilAsserted(() -> assertThat(log)
                            .contains("persistent://public/defualt/t does not exist")
                            .contains("persistent://public/misrouted/t does not exist")
                            .contains("Correct its name, or create its namespace"));
            assertDelivers(app);
            assertThat(log).doesNotContain("starter-not-yet-created");
        }
    }

    static class Naming implements ProducerCustomizer {
        @Override
        public void customize(Destination to, ProducerBuilder<?> builder) {
            builder.producerName("fixed");
        }
    }

    @Test
    void aCustomizerThatWouldBreakAPromiseFailsTheStart() {
        assertThat(TestApp.delivering(Sender.class, Naming.class).failure())
                .hasStackTraceContaining("producerName is refused");
    }

    @Test
    void startSendAndCancelWorkWhileTheBrokerIsDown() throws IOException {
        try (Socket deaf = new Socket()) {
            deaf.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            TestApp host = TestApp.of(Sender.class)
                    .set("delay.pulsar.service-url", "pulsar://127.0.0.1:" + deaf.getLocalPort());

            try (ConfigurableApplicationContext app = host.start()) {
                DelayTemplate delay = app.getBean(DelayTemplate.class);
                app.getBean(Sender.class).send();

                assertThat(delay.cancel(delay.send("t", "due", Duration.ZERO).id()))
                        .isEqualTo(CancelOutcome.CANCELLED);
                assertThat(new Stored(app).count()).isEqualTo(2);
            }
        }
    }
}
