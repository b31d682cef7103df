package example.springpulsar;

import io.delaywheel.spring.DelayTemplate;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.pulsar.client.api.Message;
import org.springframework.pulsar.annotation.PulsarListener;
import org.springframework.stereotype.Component;
import org.springframework.util.backoff.ExponentialBackOff;

/** The retry recipe, with a partner that is always down. */
@Component
class Webhooks {

    final List<String> events = new CopyOnWriteArrayList<>();

    private final DelayTemplate delayTemplate;

    Webhooks(DelayTemplate delayTemplate) {
        this.delayTemplate = delayTemplate;
    }

    @PulsarListener(topics = "webhooks", subscriptionName = "caller")
    void onWebhook(Message<String> message) {
        try {
            call(message.getValue());
        } catch (IOException e) {
            ExponentialBackOff backoff = new ExponentialBackOff(500, 2);
            backoff.setMaxAttempts(2);
            if (delayTemplate.retry(message, backoff).isExhausted()) {
                giveUp(message.getValue());
            }
        }
    }

    private void call(String partner) throws IOException {
        events.add("call " + partner);
        throw new IOException("The partner is down.");
    }

    private void giveUp(String partner) {
        events.add("give up " + partner);
    }
}
