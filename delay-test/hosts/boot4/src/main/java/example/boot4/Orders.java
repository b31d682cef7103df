package example.boot4;

import io.delaywheel.spring.DelayedSend;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
class Orders {

    public record OrderTimeout(String orderId) {}

    @Transactional
    @DelayedSend(to = "boot4", delay = "300ms", key = "'one key'")
    public OrderTimeout place(String orderId) {
        return new OrderTimeout(orderId);
    }
}
