package io.delaywheel.samples.route;

import io.delaywheel.camel.DelayHeaders;
import org.apache.camel.builder.RouteBuilder;
import org.springframework.stereotype.Component;

/** Each basket, named by the header {@code basket}, has one reminder. */
@Component
class ReminderRoutes extends RouteBuilder {

    @Override
    public void configure() {
        from("direct:remind")
                .setHeader(DelayHeaders.NAME, simple("basket:${header.basket}"))
                .to("delay:reminders?delay={{reminders.delay}}&ifPending=REPLACE");

        from("direct:remind-now")
                .setHeader(DelayHeaders.NAME, simple("basket:${header.basket}"))
                .to("delay:*?operation=reschedule&delay=0s");

        from("direct:forget")
                .setHeader(DelayHeaders.NAME, simple("basket:${header.basket}"))
                .to("delay:*?operation=cancel");

        from("pulsar:persistent://public/default/reminders?subscriptionName=mailer&subscriptionInitialPosition=EARLIEST")
                .convertBodyTo(String.class)
                .to("log:reminders");
    }
}
