package example.boot4;

import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.test.AutoConfigureTestWheel;
import io.delaywheel.test.TestWheel;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.jdbc.test.autoconfigure.JdbcTest;
import org.springframework.context.annotation.Import;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

@JdbcTest
@AutoConfigureTestWheel
@Import(Orders.class)
@Transactional(propagation = Propagation.NOT_SUPPORTED)
class SteppedSliceTest {

    @Test
    void theKitWorksInASlice(@Autowired Orders orders, @Autowired TestWheel wheel) {
        Orders.OrderTimeout timeout = orders.place("A-1");

        wheel.advance(Duration.ofSeconds(1));

        assertThat(wheel).delivered("boot4").singleElement().hasPayload(timeout);
    }
}
