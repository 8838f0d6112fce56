<script setup lang="ts">
import { computed, ref } from "vue";
import AppBadge from "../components/AppBadge.vue";
import AppCard from "../components/AppCard.vue";
import { items } from "../data";

const direction = ref(0);
const rows = computed(() => [...items].sort((a, b) => direction.value * (a.price - b.price)));
</script>

<template>
  <section>
    <h2>[[ words.table[1] ]]</h2>
    <AppCard flush>
      <div class="scroller">
        <table>
          <thead>
            <tr>
              <th>[[ words.item ]]</th>
              <th>Status</th>
              <th>[[ words.amount ]]</th>
              <th>
                <button aria-label="Sort by [[ words.price | lower ]]" @click="direction = direction === 1 ? -1 : 1">
                  [[ words.price ]] <span v-if="direction">{{ direction === 1 ? "↑" : "↓" }}</span>
                </button>
              </th>
            </tr>
          </thead>
          <tbody>
            <tr v-for="item in rows" :key="item.name">
              <td>{{ item.name }}</td>
              <td><AppBadge :label="item.status.label" :tone="item.status.tone" /></td>
              <td>{{ item.amount }}</td>
              <td>[[ words.currency ]]{{ item.price }}</td>
            </tr>
          </tbody>
        </table>
      </div>
    </AppCard>
  </section>
</template>

<style scoped>
[% include "shared/table.css" %]
</style>
