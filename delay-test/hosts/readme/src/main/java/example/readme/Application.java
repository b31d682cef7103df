package example.readme;

import org.apache.camel.builder.LambdaRouteBuilder;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;

@SpringBootApplication
public class Application {

    public static void main(String[] args) {
        SpringApplication.run(Application.class, args);
    }

    @Bean
    ApplicationRunner twoOrders(Orders orders) {
        return arguments -> {
            orders.place("A-1");
            orders.pay("A-1");
            orders.place("A-2");
        };
    }

    @Bean
    LambdaRouteBuilder timeouts() {
        return routes -> routes.from(
                        "pulsar:persistent://public/default/order-timeouts?serviceUrl={{delay.pulsar.service-url}}")
                .log("Timed out: ${body}");
    }
}
