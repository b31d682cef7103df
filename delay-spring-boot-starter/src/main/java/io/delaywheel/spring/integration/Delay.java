package io.delaywheel.spring.integration;

import java.util.function.Function;
import org.springframework.expression.common.LiteralExpression;
import org.springframework.integration.expression.FunctionExpression;
import org.springframework.messaging.Message;

/**
 * The DSL of {@link DelayMessageHandler}: {@code .handle(Delay.to("reminders").delay(Duration.ofHours(2)))}.
 */
public final class Delay {

    private Delay() {}

    /** Schedules each message's payload for a topic, given by its short or full name. */
    public static DelayHandlerSpec to(String topic) {
        return new DelayHandlerSpec(new LiteralExpression(topic));
    }

    /** Schedules each message's payload for the topic that a function names. */
    public static <P> DelayHandlerSpec to(Function<Message<P>, String> topic) {
        return new DelayHandlerSpec(new FunctionExpression<>(topic));
    }
}
