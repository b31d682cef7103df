package example.jpa;

import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.test.AutoConfigureTestWheel;
import io.delaywheel.test.TestWheel;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.autoconfigure.orm.jpa.DataJpaTest;
import org.springframework.context.annotation.Import;
import org.springframework.test.context.transaction.TestTransaction;

@DataJpaTest
@AutoConfigureTestWheel
@Import(Purchases.class)
class SteppedSliceTest {

    @Autowired
    Purchases purchases;

    @Autowired
    TestWheel wheel;

    @Test
    void aMessageIsPendingInTheTestsTransactionAndGoesWithIt() {
        purchases.place("undone", "hello");
        assertThat(wheel).pending("jpa").singleElement().hasPayload("hello");

        TestTransaction.end();

        assertThat(wheel).pending().isEmpty();
    }

    @Test
    void itIsDeliveredOnceTheTestCommits() {
        purchases.place("kept", "hello");
        TestTransaction.flagForCommit();
        TestTransaction.end();

        wheel.advance(Duration.ofSeconds(1));

        assertThat(wheel).delivered("jpa").singleElement().hasPayload("hello");
    }
}
