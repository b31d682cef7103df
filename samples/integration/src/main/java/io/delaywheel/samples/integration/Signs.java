package io.delaywheel.samples.integration;

import io.delaywheel.spring.integration.Compacted;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.messaging.Message;
import org.springframework.stereotype.Component;

/** The guest's name on the door of each room. */
@Component
public class Signs {

    private final Map<String, String> guests = new ConcurrentHashMap<>();

    void show(Message<?> message) {
        String room = String.valueOf(message.getHeaders().get(Compacted.KEY));
        if (message.getPayload() instanceof String guest) {
            guests.put(room, guest);
        } else {
            guests.remove(room);
        }
    }

    public Map<String, String> guests() {
        return Map.copyOf(guests);
    }
}
