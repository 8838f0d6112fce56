<script setup lang="ts">
import { ref } from "vue";
import AppButton from "../components/AppButton.vue";
import AppCard from "../components/AppCard.vue";

const UNIT_PRICE = [[ pick(9, 12, 14, 18, 25, 32) ]];
const count = ref([[ pick(2, 3, 4, 5) ]]);
</script>

<template>
  <section>
    <h2>[[ words.counter[0] ]]</h2>
    <AppCard>
      <div class="stepper">
        <span>[[ words.counter[1] ]]</span>
        <AppButton variant="outline" aria-label="Remove one" @click="count = Math.max(1, count - 1)">−</AppButton>
        <output>{{ count }}</output>
        <AppButton variant="outline" aria-label="Add one" @click="count += 1">+</AppButton>
      </div>
      <p class="total">[[ words.total ]]: [[ words.currency ]]{{ count * UNIT_PRICE }}</p>
    </AppCard>
  </section>
</template>

<style scoped>
[% include "shared/counter.css" %]
</style>
