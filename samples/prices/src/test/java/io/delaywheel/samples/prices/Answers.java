package io.delaywheel.samples.prices;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.awaitility.Awaitility.await;

import io.delaywheel.pulsar.CompactedConsumerTemplate;
import io.delaywheel.pulsar.CompactedReader;
import io.delaywheel.pulsar.Update;
import io.delaywheel.test.broker.LocalBroker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.pulsar.client.admin.LongRunningProcessStatus.Status;
import org.apache.pulsar.client.admin.PulsarAdmin;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.SubscriptionInitialPosition;

/** What Pulsar's consumer and the template receive when both subscribe to the prices, and a compaction follows. */
record Answers(List<String> plain, List<String> template) {

    static Answers ask(LocalBroker broker, CompactedConsumerTemplate template) throws Exception {
        try (PulsarAdmin admin =
                        PulsarAdmin.builder().serviceHttpUrl(broker.adminUrl()).build();
                PulsarClient client =
                        PulsarClient.builder().serviceUrl(broker.serviceUrl()).build();
                Consumer<Price> consumer = client.newConsumer(Schema.JSON(Price.class))
                        .topic("prices")
                        .subscriptionName("plain")
                        .subscriptionInitialPosition(SubscriptionInitialPosition.Earliest)
                        .readCompacted(true)
                        .subscribe();
                CompactedReader<Price> reader = template.open("prices", Schema.JSON(Price.class))) {
            await("the consumer's prefetch").atMost(30, SECONDS).until(() -> {
                var topic = admin.topics().getStats("prices");
                return topic.getSubscriptions().get("plain").getMsgOutCounter() == topic.getMsgInCounter();
            });
            admin.topics().triggerCompaction("prices");
            await("the compaction")
                    .atMost(60, SECONDS)
                    .until(() -> admin.topics().compactionStatus("prices").status == Status.SUCCESS);

            Answers answers = new Answers(new ArrayList<>(), new ArrayList<>());
            for (long left = admin.topics().getStats("prices").getMsgInCounter(); left > 0; left--) {
                Message<Price> message = consumer.receive(30, SECONDS);
                answers.plain.add(spell(message.getKey(), message.getValue()));
            }
            for (Update<Price> update : reader.receiveBatch(100, Duration.ofSeconds(1))) {
                answers.template.add(spell(update.key(), update.value()));
            }
            return answers;
        }
    }

    static String spell(String item, Price price) {
        return item + "=" + price.euros();
    }
}
