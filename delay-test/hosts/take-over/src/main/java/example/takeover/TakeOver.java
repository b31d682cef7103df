package example.takeover;

import io.delaywheel.spring.DelayTemplate;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;
import org.quartz.Trigger;
import org.quartz.TriggerKey;
import org.quartz.impl.matchers.GroupMatcher;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** The recipe of docs/recipes.md. Call each method until it answers zero. */
@Service
public class TakeOver {

    public record OrderTimeout(String orderId) {}

    record Task(String taskInstance, OffsetDateTime executionTime, long version) {}

    private final JdbcClient jdbc;
    private final Scheduler quartz;
    private final DelayTemplate delayTemplate;

    TakeOver(JdbcClient jdbc, Scheduler quartz, DelayTemplate delayTemplate) {
        this.jdbc = jdbc;
        this.quartz = quartz;
        this.delayTemplate = delayTemplate;
    }

    @Transactional
    public int fromDbScheduler() {
        List<Task> tasks = jdbc.sql(
                        "SELECT * FROM scheduled_tasks WHERE task_name = 'order-timeout' AND NOT picked LIMIT 500")
                .query(Task.class)
                .list();
        for (Task task : tasks) {
            int deleted = jdbc.sql(
                            "DELETE FROM scheduled_tasks WHERE task_name = 'order-timeout' AND task_instance = ? AND version = ?")
                    .params(task.taskInstance(), task.version())
                    .update();
            if (deleted == 1) {
                send(task.taskInstance(), task.executionTime().toInstant());
            }
        }
        return tasks.size();
    }

    @Transactional(rollbackFor = SchedulerException.class)
    public int fromQuartz() throws SchedulerException {
        List<TriggerKey> keys = quartz.getTriggerKeys(GroupMatcher.triggerGroupEquals("order-timeout")).stream()
                .limit(500)
                .toList();
        for (TriggerKey key : keys) {
            Trigger trigger = quartz.getTrigger(key);
            if (quartz.unscheduleJob(key)) {
                send(key.getName(), trigger.getNextFireTime().toInstant());
            }
        }
        return keys.size();
    }

    private void send(String orderId, Instant due) {
        delayTemplate
                .message(new OrderTimeout(orderId))
                .to("order-timeouts")
                .name("timeout:" + orderId)
                .at(due)
                .send();
    }
}
