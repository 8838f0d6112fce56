<script setup lang="ts">
import { ref } from "vue";
import { panels } from "../data";

const active = ref(0);
</script>

<template>
  <section>
    <h2>[[ words.tabs ]]</h2>
    <div role="tablist" class="tabs">
      <button v-for="(panel, at) in panels" :key="at" role="tab" :aria-selected="at === active" @click="active = at">
        {{ panel.label }}
      </button>
    </div>
    <p class="muted">{{ panels[active].text }}</p>
  </section>
</template>

<style scoped>
[% include "shared/tabs.css" %]
</style>
