// The checkpoints of listeners on compacted topics. The card shows only where there is one.
import {read, server} from './api.js';
import {$, button, dash, failure, h, pill, show, table} from './dom.js';
import {topic} from './format.js';

const row = ({name, topic: from, owner}) => h('tr', {'data-key': name},
  h('th', {scope: 'row'}, name),
  h('td', {class: 'text'}, from ? topic(from) : dash()),
  h('td', {class: 'text'}, owner ?? pill('warn', 'Nobody')),
  h('td', {class: 'actions'}, server.writable && button('Reset', 'reset-checkpoint', {name, subject: name}, name)));

export async function loadCheckpoints() {
  show($('checkpoints'), await read('checkpoints').then(({checkpoints}) => {
    $('checkpoints-card').hidden = checkpoints.length === 0;
    return table(['Name', 'Topic', 'Run by', ''], checkpoints.map(row));
  }, failure));
}
