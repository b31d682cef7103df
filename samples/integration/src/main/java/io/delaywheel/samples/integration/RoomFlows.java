package io.delaywheel.samples.integration;

import io.delaywheel.spring.integration.Compacted;
import io.delaywheel.spring.integration.Delay;
import org.apache.pulsar.client.api.Schema;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.integration.dsl.IntegrationFlow;
import org.springframework.jdbc.core.simple.JdbcClient;

@Configuration(proxyBeanMethods = false)
class RoomFlows {

    /** A booking and the change of its sign are committed together. One for a slot that is taken leaves neither. */
    @Bean
    IntegrationFlow bookings(JdbcClient jdbc) {
        return flow -> flow.publishSubscribeChannel(steps -> steps.subscribe(step -> step.channel("signChanges.input"))
                .subscribe(
                        step -> step.handle(message -> jdbc.sql("INSERT INTO booking VALUES (:room, :starts, :guest)")
                                .paramSource(message.getPayload())
                                .update())));
    }

    @Bean
    IntegrationFlow signChanges() {
        return flow -> flow.enrichHeaders(headers -> headers.headerExpression("booking", "payload"))
                .transform(Booking.class, Booking::guest)
                .handle(Delay.to("rooms").atExpression("headers.booking.starts").keyExpression("headers.booking.room"));
    }

    @Bean
    IntegrationFlow doors(Signs signs) {
        return IntegrationFlow.from(Compacted.from("rooms", Schema.STRING)
                        .knownKeys(() -> signs.guests().keySet()))
                .handle(signs::show)
                .get();
    }
}
