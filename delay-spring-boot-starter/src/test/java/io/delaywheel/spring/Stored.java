package io.delaywheel.spring;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.delaywheel.Payload;
import io.delaywheel.Scheduler;
import io.delaywheel.StoredMessage;
import java.time.Duration;
import org.springframework.context.ApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;

/** Looks into the wheel of an application. */
public record Stored(ApplicationContext app) {

    public int count() {
        return app.getBean(JdbcTemplate.class).queryForObject("SELECT COUNT(*) FROM delay_message", Integer.class);
    }

    public boolean has(String name) {
        return app.getBean(Scheduler.class).find(name).isPresent();
    }

    public StoredMessage message(String name) {
        return app.getBean(Scheduler.class).find(name).orElseThrow();
    }

    public Duration delay(String name) {
        return Duration.between(message(name).scheduledAt(), message(name).due());
    }

    public Payload payload(String name) {
        return app.getBean(Scheduler.class).payload(message(name).id()).orElseThrow();
    }

    public String text(String name) {
        return new String(payload(name).bytes(), UTF_8);
    }
}
