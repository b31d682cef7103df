package io.delaywheel.benchmarks.app;

import io.delaywheel.DelayId;
import io.delaywheel.DelayedMessage;
import io.delaywheel.Destination;
import io.delaywheel.Operations;
import io.delaywheel.Receipt;
import io.delaywheel.Repeat;
import io.delaywheel.spring.DelayTemplate;
import io.delaywheel.spring.DelayedMessageBuilder;
import io.delaywheel.spring.DelayedSend;
import java.time.Instant;
import java.time.Period;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.Banner;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;

/** A Spring Boot application on the starter, with Delaywheel's default settings. */
public final class DelaywheelSubject implements Subject {

    public static final String EXACTLY_ONCE_NAMESPACE = "public/once";

    /** The one destination in exactly-once mode. */
    public static final String EXACTLY_ONCE_TOPIC = EXACTLY_ONCE_NAMESPACE + "/burst";

    /** A setting that gives the host a {@code PulsarClient} bean, which Delaywheel then uses too. */
    public static final String HOST_CLIENT = "host.client=true";

    private final ConfigurableApplicationContext context;
    private final DelayTemplate template;
    private final Service service;

    DelaywheelSubject(String broker, String database, List<String> settings, Class<?>... further) {
        context = new SpringApplicationBuilder(further)
                .sources(Host.class)
                .bannerMode(Banner.Mode.OFF)
                .properties(Map.of(
                        "spring.datasource.url",
                        database,
                        "spring.datasource.hikari.maximum-pool-size",
                        Contender.POOL_SIZE,
                        "delay.pulsar.service-url",
                        broker,
                        "delay.destinations[" + EXACTLY_ONCE_TOPIC + "].exactly-once",
                        true))
                .run(settings.stream().map(setting -> "--" + setting).toArray(String[]::new));
        template = bean(DelayTemplate.class);
        service = bean(Service.class);
    }

    public <T> T bean(Class<T> type) {
        return context.getBean(type);
    }

    DelayTemplate template() {
        return template;
    }

    @Override
    public void schedule(Probe probe) {
        Instant due = Instant.ofEpochMilli(probe.dueMillis());
        if (probe.shape() == Shape.NAMED) {
            Probe.OrderTimeout order = probe.order();
            service.placeOrder(probe.topic(), due, order.orderId(), probe.tag(), order);
        } else {
            service.place(probe.topic(), due, probe.payload());
        }
    }

    @Override
    public void scheduleAll(List<Probe> probes) {
        store(probes);
    }

    DelayId store(Probe probe) {
        return template.send(message(probe)).id();
    }

    List<DelayId> store(List<Probe> probes) {
        return template.sendAll(probes.stream().map(this::message).toList()).stream()
                .map(Receipt::id)
                .toList();
    }

    private DelayedMessage message(Probe probe) {
        DelayedMessageBuilder message = probe.shape().isNamed()
                ? template.message(probe.order()).name(probe.name()).tag(probe.tag())
                : template.message(probe.payload());
        message.to(probe.topic()).key(probe.key());
        return probe.shape() == Shape.SERIES
                ? message.repeat(Repeat.every(Period.ofDays(1), probe.first())).build()
                : message.at(Instant.ofEpochMilli(probe.dueMillis())).build();
    }

    void inTransaction(Runnable work) {
        bean(TransactionTemplate.class).executeWithoutResult(status -> work.run());
    }

    @Override
    public void hold(String topic, boolean held) {
        if (held) {
            bean(Operations.class).pause(Destination.of(topic));
        } else {
            bean(Operations.class).resume(Destination.of(topic));
        }
    }

    @Override
    public void close() {
        context.close();
    }

    /** What a user writes. */
    public static class Service {

        @Transactional
        @DelayedSend(to = "#{#topic}", at = "#due")
        public byte[] place(String topic, Instant due, byte[] payload) {
            return payload;
        }

        @Transactional
        @DelayedSend(to = "#{#topic}", at = "#due", name = "'timeout:' + #orderId", key = "#orderId", tag = "#tag")
        public Probe.OrderTimeout placeOrder(
                String topic, Instant due, String orderId, String tag, Probe.OrderTimeout timeout) {
            return timeout;
        }
    }

    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    static class Host {

        @Bean
        Service service() {
            return new Service();
        }

        @Bean
        @ConditionalOnProperty("host.client")
        PulsarClient pulsarClient(@Value("${delay.pulsar.service-url}") String broker) throws PulsarClientException {
            return PulsarClient.builder().serviceUrl(broker).build();
        }

        @Bean
        static BeanPostProcessor statementCounter() {
            return new BeanPostProcessor() {
                @Override
                public Object postProcessAfterInitialization(Object bean, String name) {
                    return bean instanceof DataSource pool ? StatementCounter.around(pool) : bean;
                }
            };
        }
    }
}
