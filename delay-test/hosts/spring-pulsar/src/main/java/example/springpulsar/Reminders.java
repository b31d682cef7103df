package example.springpulsar;

import io.delaywheel.spring.DelayedSend;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.pulsar.client.api.Message;
import org.springframework.pulsar.annotation.PulsarListener;
import org.springframework.stereotype.Service;

@Service
class Reminders {

    private final BlockingQueue<Message<Reminder>> received = new LinkedBlockingQueue<>();

    @DelayedSend(to = "reminders", delay = "300ms")
    public Reminder remind(String text) {
        Reminder reminder = new Reminder();
        reminder.text = text;
        return reminder;
    }

    @PulsarListener(id = "reminders", topics = "reminders", subscriptionName = "host")
    public void receive(Message<Reminder> reminder) {
        received.add(reminder);
    }

    public Message<Reminder> next() throws InterruptedException {
        return received.poll(90, TimeUnit.SECONDS);
    }
}
