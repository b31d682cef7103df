package example.takeover;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.kagkarlsson.scheduler.SchedulerClient;
import com.github.kagkarlsson.scheduler.task.TaskDescriptor;
import io.delaywheel.NameInUseException;
import io.delaywheel.spring.DelayTemplate;
import io.delaywheel.test.AutoConfigureTestWheel;
import io.delaywheel.test.TestMessage;
import io.delaywheel.test.TestWheel;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.quartz.Job;
import org.quartz.JobBuilder;
import org.quartz.JobExecutionContext;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;
import org.quartz.TriggerBuilder;
import org.quartz.TriggerKey;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Both schedulers write their own rows. */
@SpringBootTest
@AutoConfigureTestWheel
class TakeOverTest {

    @Autowired
    TakeOver takeOver;

    @Autowired
    TestWheel wheel;

    @Autowired
    JdbcClient jdbc;

    @Autowired
    Scheduler quartz;

    @Autowired
    DelayTemplate delayTemplate;

    private SchedulerClient dbScheduler;

    public static class TimeOutJob implements Job {
        @Override
        public void execute(JobExecutionContext context) {}
    }

    @BeforeEach
    void startEmpty(@Autowired DataSource dataSource) throws SchedulerException {
        jdbc.sql("DELETE FROM scheduled_tasks").update();
        quartz.clear();
        dbScheduler = SchedulerClient.Builder.create(dataSource).build();
    }

    @Test
    void eachTaskArrivesOnceAtItsTimeHoweverOftenTheRecipeRuns() {
        Instant start = wheel.now();
        IntStream.range(0, 600).forEach(i -> task("order-timeout", "A-" + i, start.plusSeconds(60 + i % 3)));

        CompletableFuture<Void> rival = CompletableFuture.runAsync(this::drain);
        drain();
        rival.join();
        wheel.advance(Duration.ofHours(1));
        drain();

        assertThat(wheel.delivered()).extracting(TestMessage::name).hasSize(600).doesNotHaveDuplicates();
        assertThat(wheel)
                .delivered()
                .filteredOn(message -> message.name().equals("timeout:A-2"))
                .singleElement()
                .wasDeliveredAt(start.plusSeconds(62));
        assertThat(wheel).pending().isEmpty();
        assertThat(tasks()).isEmpty();
    }

    @Test
    void aRunningTaskAndOtherKindsStay() {
        task("order-timeout", "running", wheel.now());
        task("invoice", "other", wheel.now());
        jdbc.sql("UPDATE scheduled_tasks SET picked = TRUE, version = version + 1 WHERE task_instance = 'running'")
                .update();

        drain();

        assertThat(wheel).pending().isEmpty();
        assertThat(tasks()).containsExactlyInAnyOrder("running", "other");
    }

    @Test
    void aFailureLeavesTheWorkWithEitherScheduler() throws SchedulerException {
        task("order-timeout", "A-1", wheel.now().plusSeconds(60));
        trigger("A-1", wheel.now().plusSeconds(60));
        delayTemplate
                .message("another")
                .to("other")
                .name("timeout:A-1")
                .delay(Duration.ofDays(1))
                .send();

        assertThatThrownBy(takeOver::fromDbScheduler).isInstanceOf(NameInUseException.class);
        assertThatThrownBy(takeOver::fromQuartz).isInstanceOf(NameInUseException.class);

        assertThat(tasks()).containsExactly("A-1");
        assertThat(quartz.checkExists(TriggerKey.triggerKey("A-1", "order-timeout")))
                .isTrue();
    }

    @Test
    void aQuartzTriggerMovesOnce() throws SchedulerException {
        Instant due = wheel.now().plus(Duration.ofDays(3));
        trigger("A-1", due);

        assertThat(takeOver.fromQuartz()).isOne();
        assertThat(takeOver.fromQuartz()).isZero();

        assertThat(wheel)
                .pending()
                .singleElement()
                .hasPayload(new TakeOver.OrderTimeout("A-1"))
                .isDueAt(due);
    }

    private void drain() {
        while (takeOver.fromDbScheduler() > 0) {}
    }

    private void task(String kind, String id, Instant due) {
        assertThat(dbScheduler.scheduleIfNotExists(
                        TaskDescriptor.of(kind).instance(id).scheduledTo(due)))
                .isTrue();
    }

    private void trigger(String id, Instant due) throws SchedulerException {
        quartz.scheduleJob(
                JobBuilder.newJob(TimeOutJob.class).build(),
                TriggerBuilder.newTrigger()
                        .withIdentity(id, "order-timeout")
                        .startAt(Date.from(due))
                        .build());
    }

    private List<String> tasks() {
        return jdbc.sql("SELECT task_instance FROM scheduled_tasks")
                .query(String.class)
                .list();
    }
}
