package example.jpa;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.delaywheel.pulsar.Update;
import io.delaywheel.spring.DelayTemplate;
import io.delaywheel.spring.LatestValueListener;
import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplication;
import org.springframework.jdbc.core.JdbcTemplate;

class CheckpointTest {

    static class Copy {
        @PersistenceContext
        EntityManager entities;

        @LatestValueListener(topic = "jpa-purchases", checkpoint = "purchases")
        void on(Update<String> update) {
            entities.persist(new Purchase(update.value()));
        }
    }

    @Test
    void aCheckpointCommitsAndRollsBackWithTheEntities() {
        try (var context = SpringApplication.run(new Class<?>[] {Application.class, Copy.class}, new String[0])) {
            JdbcTemplate jdbc = context.getBean(JdbcTemplate.class);
            jdbc.update("INSERT INTO purchase (id) VALUES ('taken')");

            for (String id : List.of("taken", "new")) {
                context.getBean(DelayTemplate.class)
                        .message(id)
                        .to("jpa-purchases")
                        .key(id)
                        .delay(Duration.ZERO)
                        .send();
            }

            await().atMost(Duration.ofSeconds(60)).until(() -> count(jdbc, "purchase") == 2);
            assertThat(count(jdbc, "delay_checkpoint_key")).isOne();
            jdbc.update("DELETE FROM purchase WHERE id = 'taken'");
            await().atMost(Duration.ofSeconds(60)).until(() -> count(jdbc, "delay_checkpoint_key") == 2);
            assertThat(count(jdbc, "purchase")).isEqualTo(2);
        }
    }

    private static int count(JdbcTemplate jdbc, String table) {
        return jdbc.queryForObject("SELECT COUNT(*) FROM " + table, Integer.class);
    }
}
