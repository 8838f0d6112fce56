<script setup lang="ts">
import { ref } from "vue";
import AppCard from "../components/AppCard.vue";
import { questions } from "../data";

const open = ref<number | null>(null);
</script>

<template>
  <section>
    <h2>[[ words.faq ]]</h2>
    <AppCard flush>
      <div v-for="({ question, answer }, at) in questions" :key="question" class="question">
        <button :aria-expanded="open === at" @click="open = open === at ? null : at">{{ question }}</button>
        <p v-if="open === at" class="muted">{{ answer }}</p>
      </div>
    </AppCard>
  </section>
</template>

<style scoped>
[% include "shared/faq.css" %]
</style>
