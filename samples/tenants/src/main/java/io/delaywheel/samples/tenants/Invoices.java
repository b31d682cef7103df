package io.delaywheel.samples.tenants;

import io.delaywheel.spring.CancelDelayed;
import io.delaywheel.spring.DelayedSend;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** Each tenant numbers its own invoices, and a name holds within one tenant's wheel. */
@Service
@Transactional
public class Invoices {

    /** The topic is shared, so the payload says whose it is. */
    public record Reminder(String tenant, int invoice) {}

    @DelayedSend(to = "payment-reminders", delay = "14d", name = "'invoice:' + #invoice")
    public Reminder issue(String tenant, int invoice) {
        return new Reminder(tenant, invoice);
    }

    @CancelDelayed(name = "'invoice:' + #invoice")
    public void paid(int invoice) {}
}
