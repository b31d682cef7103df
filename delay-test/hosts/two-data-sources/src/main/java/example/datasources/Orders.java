package example.datasources;

import io.delaywheel.spring.DelayedSend;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service("orderService")
class Orders {

    @Transactional
    @DelayedSend(to = "two-data-sources", delay = "300ms", key = "'one key'")
    public String place(String order) {
        return order;
    }
}
