package example.kotlin

import io.delaywheel.spring.CancelDelayed
import io.delaywheel.spring.DelayedSend
import kotlin.time.Duration
import org.springframework.stereotype.Service
import org.springframework.transaction.annotation.Transactional

@JvmInline
value class OrderId(val value: String)

data class OrderTimeout(val id: OrderId, val items: List<String> = emptyList())

data class Offer(val id: OrderId, val lasts: Duration)

@Service
class Orders {

    @Transactional
    @DelayedSend(to = "kotlin", delay = "#{#wait}", name = "'timeout:' + #id")
    fun place(id: OrderId, wait: Duration) = OrderTimeout(id, listOf("tea"))

    @Transactional
    @CancelDelayed(name = "'timeout:' + #id")
    fun pay(id: OrderId) {}

    @Transactional
    @DelayedSend(to = "kotlin-offers", delay = "#{#offer.lasts}", key = "#offer.id")
    fun offer(offer: Offer): OrderId = offer.id

    @Transactional
    @DelayedSend(to = "kotlin-reminders", forEach = "#waits", delay = "#{#element}", payload = "#text", expires = "#{#slack ?: '1d'}")
    fun remind(text: String, waits: List<Duration>, slack: Duration?) {}
}
