package example.readme;

import io.delaywheel.spring.CancelDelayed;
import io.delaywheel.spring.DelayedSend;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
public class Orders {

    public record OrderTimeout(String orderId) {}

    @Transactional
    @DelayedSend(to = "order-timeouts", delay = "${orders.timeout:30m}", name = "'timeout:' + #orderId")
    public OrderTimeout place(String orderId) {
        // Save the order here. The message commits or rolls back with it.
        return new OrderTimeout(orderId);
    }

    @Transactional
    @CancelDelayed(name = "'timeout:' + #orderId")
    public void pay(String orderId) {}
}
