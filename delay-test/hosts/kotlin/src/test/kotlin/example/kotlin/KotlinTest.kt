package example.kotlin

import example.inbox.Inbox
import io.delaywheel.pulsar.payload.PayloadEncoder
import io.delaywheel.test.AutoConfigureTestWheel
import io.delaywheel.test.TestWheel
import kotlin.time.Duration.Companion.days
import kotlin.time.Duration.Companion.hours
import kotlin.time.Duration.Companion.milliseconds
import kotlin.time.Duration.Companion.minutes
import kotlin.time.toJavaDuration
import org.apache.pulsar.common.schema.SchemaType
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.extension.ExtendWith
import org.springframework.beans.factory.annotation.Autowired
import org.springframework.boot.test.context.SpringBootTest
import org.springframework.boot.test.system.CapturedOutput
import org.springframework.boot.test.system.OutputCaptureExtension

@SpringBootTest
class DeliveryTest(@Autowired val orders: Orders, @Autowired val encoder: PayloadEncoder) {

    @Test
    fun `a data class with a value class reaches a consumer`() {
        val timeout = orders.place(OrderId("A-1"), 300.milliseconds)

        assertThat(Inbox.first("kotlin", encoder.schemaFor(OrderTimeout::class.java))).isEqualTo(timeout)
    }

    @Test
    @ExtendWith(OutputCaptureExtension::class)
    fun `a mapper that garbles a value class gets one warning`(log: CapturedOutput) {
        data class Basket(val orders: List<OrderTimeout>)
        val basket = Basket(listOf(OrderTimeout(OrderId("A-1"))))

        encoder.encode(basket, SchemaType.NONE)
        assertThat(log.all).doesNotContain("jackson-module-kotlin")
        repeat(2) { PayloadEncoder().encode(basket, SchemaType.NONE) }

        assertThat(log.all).containsOnlyOnce("jackson-module-kotlin").contains("under the name id-")
    }

    @Test
    fun `a plain data class needs no mapper to be sent`() {
        data class Note(val text: String, val count: Int)

        assertThat(PayloadEncoder().encode(Note("tea", 2), SchemaType.NONE).payload().bytes())
            .asString()
            .isEqualTo("""{"text":"tea","count":2}""")
    }
}

@SpringBootTest
@AutoConfigureTestWheel
class ExpressionsTest(@Autowired val orders: Orders, @Autowired val wheel: TestWheel) {

    @Test
    fun `an argument of a value class is the value inside`() {
        orders.place(OrderId("A-1"), 30.minutes)
        orders.place(OrderId("A-2"), 30.minutes)
        orders.pay(OrderId("A-2"))

        assertThat(wheel).pending().singleElement().hasName("timeout:A-1").isDueIn(30.minutes.toJavaDuration())
    }

    @Test
    fun `so is a property and a result`() {
        orders.offer(Offer(OrderId("A-1"), 400.days))

        assertThat(wheel).pending().singleElement().hasKey("A-1").hasPayload("A-1").isDueIn(400.days.toJavaDuration())
    }

    @Test
    fun `a duration may come in a list or be nullable`() {
        orders.remind("soon", listOf(1500.milliseconds), 1.hours)
        orders.remind("late", listOf(1.hours, 2.days), null)

        wheel.skip(3.hours.toJavaDuration())

        assertThat(wheel).expired().singleElement().hasPayload("soon")
        assertThat(wheel).delivered().singleElement().hasPayload("late")
        assertThat(wheel).pending().singleElement().isDueIn(45.hours.toJavaDuration())
    }
}
