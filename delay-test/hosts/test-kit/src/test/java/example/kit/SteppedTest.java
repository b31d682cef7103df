package example.kit;

import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.spring.DelayTemplate;
import io.delaywheel.test.AutoConfigureTestWheel;
import io.delaywheel.test.TestWheel;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;

@SpringBootTest
@AutoConfigureTestWheel
class SteppedTest {

    @Test
    void itNeedsNoBrokerAddress(@Autowired DelayTemplate delayTemplate, @Autowired TestWheel wheel) {
        delayTemplate.send("reminders", "call back", Duration.ofDays(30));
        wheel.advance(Duration.ofDays(30));

        assertThat(wheel).delivered("reminders").payloads(String.class).containsExactly("call back");
    }
}
