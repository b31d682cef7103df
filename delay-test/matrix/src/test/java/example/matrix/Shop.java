package example.matrix;

import io.delaywheel.spring.CancelDelayed;
import io.delaywheel.spring.DelayedSend;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.transaction.annotation.Transactional;

@SpringBootApplication
class Shop {

    public record OrderTimeout(String orderId) {}

    @Transactional
    @DelayedSend(to = "#{#topic}", delay = "2s", key = "'one key'", name = "#topic + #orderId")
    public OrderTimeout place(String topic, String orderId) {
        return new OrderTimeout(orderId);
    }

    @Transactional
    @CancelDelayed(name = "#topic + #orderId")
    public void pay(String topic, String orderId) {}
}
