package example.camel;

import org.apache.camel.builder.RouteBuilder;
import org.springframework.stereotype.Component;

@Component
class Routes extends RouteBuilder {

    @Override
    public void configure() {
        from("direct:later").id("later").to("delay:acme/shop/camel?delay=300ms");
        from("direct:now").id("now").to("pulsar:persistent://acme/shop/camel");
        from("pulsar:persistent://acme/shop/camel?subscriptionInitialPosition=EARLIEST")
                .id("receive")
                .to("seda:received");
    }
}
