package example.kotlin

import io.delaywheel.pulsar.payload.PayloadEncoder
import org.springframework.boot.autoconfigure.SpringBootApplication
import org.springframework.context.annotation.Bean
import tools.jackson.module.kotlin.jacksonObjectMapper

@SpringBootApplication
class Application {

    @Bean
    fun payloadEncoder(): PayloadEncoder {
        val mapper = jacksonObjectMapper()
        return PayloadEncoder().withJson(mapper::writeValueAsBytes) { json, type -> mapper.readValue(json, type) }
    }
}
