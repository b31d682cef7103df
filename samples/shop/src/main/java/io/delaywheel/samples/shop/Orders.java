package io.delaywheel.samples.shop;

import io.delaywheel.spring.CancelDelayed;
import io.delaywheel.spring.DelayedSend;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** An order and its time-out are committed together, and so are its payment and the cancel. */
@Service
public class Orders {

    private final JdbcClient jdbc;

    Orders(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    @Transactional
    @DelayedSend(
            to = "order-timeouts",
            delay = "${shop.payment-time}",
            key = "#order.id()",
            name = "'timeout:' + #order.id()")
    public OrderTimeout place(Order order) {
        jdbc.sql("INSERT INTO orders VALUES (?, ?, 'UNPAID')")
                .params(order.id(), order.item())
                .update();
        return new OrderTimeout(order.id());
    }

    /** Returns whether the order was still open. */
    @Transactional
    @CancelDelayed(name = "'timeout:' + #orderId", condition = "#result")
    public boolean pay(String orderId) {
        return settle(orderId, Order.Status.PAID);
    }

    /** A time-out can cross a payment, or come twice, so it closes only an order that is still unpaid. */
    public boolean closeIfUnpaid(String orderId) {
        return settle(orderId, Order.Status.CLOSED);
    }

    public Optional<Order.Status> status(String orderId) {
        return jdbc.sql("SELECT status FROM orders WHERE id = ?")
                .param(orderId)
                .query(Order.Status.class)
                .optional();
    }

    private boolean settle(String orderId, Order.Status status) {
        return jdbc.sql("UPDATE orders SET status = ? WHERE id = ? AND status = 'UNPAID'")
                        .params(status.name(), orderId)
                        .update()
                == 1;
    }
}
